import * as z from 'zod';
import { strictObject, validate } from '../base/validate.js';
import { MAX_CONCURRENCY } from './matrix.js';

export const MAX_CELLS = 200_000;

const text = z.string().min(1);
const count = z.number().int().positive();
const names = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(',') : value),
  z.array(text).min(1),
);

/** The options of `assay run`, which are also the input of the `matrix` workflow. */
export const runOptionsSchema = strictObject({
  repo: text,
  config: text,
  set: text,
  tier: z.enum(['quick', 'full']),
  full: z.boolean(),
  dataset: text,
  mode: z.enum(['lite', 'full']),
  data: text,
  only: names,
  limit: count,
  arms: names,
  agents: names,
  models: names,
  reps: count,
  commit: text,
  against: text,
  ablate: z.boolean(),
  components: names,
  budget: z.number().nonnegative(),
  maxCells: count,
  allowPartial: z.boolean(),
  untilDecided: z.boolean(),
  login: z.boolean(),
  yes: z.boolean(),
  failOn: z.enum(['worse', 'undecided']),
  minScore: z.number(),
  runId: text,
  concurrency: count.max(MAX_CONCURRENCY),
  preflightOnly: z.boolean(),
  judge: z.boolean(),
  baseline: z.boolean(),
  baselineReps: count,
  sandbox: z.boolean(),
  detach: z.boolean(),
}).partial();
export type RunOptions = z.infer<typeof runOptionsSchema>;

/** Checks options that came from `origin`, which an error names. */
export function parseRunOptions(value: unknown, origin: string): RunOptions {
  return validate({ file: origin, value, lineOf: () => undefined }, runOptionsSchema);
}
