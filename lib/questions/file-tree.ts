import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A snapshot's files, for writing and checking questions about it. */
export interface FileTree {
  /** Sorted, with `/` between folders. */
  paths: string[];
  has(path: string): boolean;
  /** Empty for a link, and for a path that the tree does not have. */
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
      if (!known.has(path) || !lstatSync(file, { throwIfNoEntry: false })?.isFile()) return '';
      return new TextDecoder().decode(readFileSync(file)).replaceAll('\r\n', '\n');
    },
  };
}
