import { join } from 'node:path';
import { entryAt } from '../../base/paths.js';
import { textOf } from '../../engine/planner/leak-check.js';

/** A snapshot's files, for writing and checking questions about it. */
export interface FileTree {
  /** Sorted, with `/` between folders. */
  paths: string[];
  has(path: string): boolean;
  /** Empty for a link or a binary file, and for a path that the tree does not have. */
  text(path: string): string;
}

/** The files at `paths` below `folder`. Nothing else in the folder can be read through it. */
export function fileTree(folder: string, paths: readonly string[]): FileTree {
  const known = new Set(paths);

  return {
    paths: paths.toSorted(),
    has: (path) => known.has(path),
    text(path) {
      const file = join(folder, path);
      if (!known.has(path) || !entryAt(file)?.isFile()) return '';
      return textOf(file)
        .replace(/^\uFEFF/, '')
        .replaceAll('\r\n', '\n');
    },
  };
}
