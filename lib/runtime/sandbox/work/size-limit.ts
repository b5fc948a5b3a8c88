import { posix } from 'node:path';
import { sumBy } from 'es-toolkit';
import { groupBy, sortedBy } from '../../../base/lists.js';
import type { ChangedFile } from './changed-files.js';
import type { RawPath } from './tree.js';

export const MAX_PATCH_MB = 32;
export const MAX_PATCH_BYTES = MAX_PATCH_MB * 1024 * 1024;
/** Git adds a mark to each line and encodes binary files, so a patch is larger than what it holds. */
export const MOST_ENCODED_BYTES = 2 * MAX_PATCH_BYTES;
/** About what a patch spends on naming a file. */
const HEADER_BYTES = 256;
const LARGE_FILE_BYTES = 1024 * 1024;

export type Weigh = (file: ChangedFile) => number;

/** The least that a change adds to a patch. */
export const leastWeight: Weigh = ({ before, after }) =>
  HEADER_BYTES + Math.abs((after?.bytes ?? 0) - (before?.bytes ?? 0));

/** What a change adds to a patch when the whole file is rewritten. */
export const mostWeight: Weigh = ({ before, after }) =>
  HEADER_BYTES + (after?.bytes ?? 0) + (before?.bytes ?? 0);

export interface Fitted {
  kept: ChangedFile[];
  /** Each is one file, or the small new files of one folder. */
  leftOut: { name: RawPath; files: ChangedFile[] }[];
}

/** Leaves out the largest changes until the rest fit. A folder's many small files count as one change. */
export function fitWithin(limit: number, changed: ChangedFile[], weigh: Weigh): Fitted {
  const nameOf = (file: ChangedFile) =>
    file.before || weigh(file) > LARGE_FILE_BYTES ? file.path : `${posix.dirname(file.path)}/*`;
  const groups = [...groupBy(changed, nameOf)].map(([name, files]) => ({
    name,
    files,
    weight: sumBy(files, weigh),
  }));

  let room = limit;
  const fitted: Fitted = { kept: [], leftOut: [] };
  for (const group of sortedBy(groups, ({ weight }) => weight)) {
    room -= group.weight;
    if (room < 0) fitted.leftOut.unshift(group);
    else for (const file of group.files) fitted.kept.push(file);
  }
  return fitted;
}
