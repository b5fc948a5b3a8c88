import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../../base/input-error.js';
import { displayPath } from '../../../base/text-file.js';
import { byCodePoint } from '../../../runtime/bm25/text-files.js';

/** A dataset's files by their upstream paths, wherever they come from. */
export interface DataFiles {
  /** The folder that holds them all. */
  folder: string;
  /** The top-level entries of `folder` that files have been read from. */
  used: ReadonlySet<string>;
  /** The paths that match, in code-point order. */
  list(pattern: RegExp): Promise<string[]>;
  /** Where the file is on disk, once it is there and checked. */
  get(path: string): Promise<string>;
}

/** One public copy of LegalBench-RAG has `_` on disk where its index has `:` or `|`. */
function looseName(path: string): string {
  return path.normalize('NFC').replace(/[:|]/g, '_');
}

/** Finds a path among `paths` as it is written, or else as another file system may have stored it. */
export function pathFinder(paths: readonly string[]): (path: string) => string | undefined {
  const exact = new Set(paths);
  const loose = new Map(paths.map((path) => [looseName(path), path]));
  return (path) => (exact.has(path) ? path : loose.get(looseName(path)));
}

/** Lists files recursively. It follows symbolic links, because a Hugging Face cache is made of them. */
async function pathsUnder(root: string, folder = ''): Promise<string[]> {
  const paths: string[][] = [];

  for (const name of await readdir(join(root, folder))) {
    if (name.startsWith('.') || name === 'node_modules') continue;
    const path = folder ? `${folder}/${name}` : name;
    const stats = await stat(join(root, path)).catch(() => null);
    if (stats) paths.push(stats.isDirectory() ? await pathsUnder(root, path) : [path]);
  }
  return paths.flat();
}

export async function localFiles(folder: string, dataset: string): Promise<DataFiles> {
  if (!(await stat(folder).catch(() => null))?.isDirectory()) {
    throw new InputError(`there is no such folder. Give --data the folder that holds ${dataset}.`, {
      file: displayPath(folder),
    });
  }

  const paths = (await pathsUnder(folder)).sort(byCodePoint);
  const find = pathFinder(paths);
  const missing = (path: string) =>
    new InputError(
      `${dataset} needs this file, which is not there. Add it, or leave --data out to download it.`,
      {
        file: displayPath(join(folder, path)),
      },
    );

  const used = new Set<string>();
  return {
    folder,
    used,
    list: (pattern) => Promise.resolve(paths.filter((path) => pattern.test(path))),
    get(path) {
      const found = find(path);
      if (found === undefined) return Promise.reject(missing(path));

      used.add(join(folder, found.replace(/\/.*/s, '')));
      return Promise.resolve(join(folder, found));
    },
  };
}

/** The paths that match. Throws if there are none, and gives `example` as the expected layout. */
export async function listRequired(files: DataFiles, pattern: RegExp, example: string): Promise<string[]> {
  const paths = await files.list(pattern);
  if (paths.length > 0) return paths;

  throw new InputError(`there is no ${example} here. Give --data a folder in the dataset's own layout.`, {
    file: displayPath(files.folder),
  });
}
