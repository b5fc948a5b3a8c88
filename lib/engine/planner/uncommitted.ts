import { relative, resolve } from 'node:path';
import { isWithin } from '../../base/paths.js';
import { uncommittedPaths, workingPaths } from '../../base/repository.js';
import type { Backend } from '../../domain/config.js';

/**
 * The uncommitted paths that a run will not measure. A backend's `code` runs from the working tree, so it is left out,
 * unless it is the whole repository: the agent still sees only the commit.
 */
export async function unmeasuredPaths(root: string, backends: Backend[]): Promise<string[]> {
  const folders = backends.flatMap(({ code }) => (code && relative(root, resolve(root, code))) || []);

  // Git lists a new folder as one entry, which may hold the code and more besides.
  const expanded = async (entry: string) =>
    entry.endsWith('/') && folders.some((folder) => isWithin(folder, entry))
      ? (await workingPaths(root)).filter((path) => isWithin(path, entry))
      : [entry];

  const paths = await Promise.all((await uncommittedPaths(root)).map(expanded));
  return paths.flat().filter((path) => !folders.some((folder) => isWithin(path, folder)));
}
