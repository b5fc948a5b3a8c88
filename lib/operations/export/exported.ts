import type { Unsupported } from '../../sources/selection.js';

export const exportFormats = ['harbor', 'atif', 'swebench'] as const;
export type ExportFormat = (typeof exportFormats)[number];

export interface Exported {
  /** The names of the files or folders. */
  written: string[];
  skipped: Unsupported[];
  warnings: string[];
}
