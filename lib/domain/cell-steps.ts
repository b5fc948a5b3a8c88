import type { Outcome } from './outcome.js';
import type { Observation } from './row.js';

/** The input tokens that a group pays before any content, or why they are not known. */
export type Baseline =
  { tokens: number; source: Observation['token_source'] } | { tokens: null; note: string };

export const NO_BASELINE: Baseline = { tokens: null, note: 'No baseline was taken.' };

/** The results of a cell's steps. A step that did not run leaves its field out. */
export interface CellSteps {
  /** The baseline. Stored workflow histories fix this field's name. */
  floor?: Baseline;
  attempt?: number;
  grade?: string | null;
  /** A step failed, and Temporal has stopped retrying it. */
  fault?: { outcome: Outcome; message: string };
}
