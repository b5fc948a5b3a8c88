import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { SandboxFolders } from '../../../domain/sandbox.js';
import { withParents } from '../../sandbox/work/tree.js';
import type { ProjectFiles } from '../project-files.js';

/** The names that package managers give their folders. */
export const DEPENDENCY_FOLDERS = ['node_modules', '.venv', 'venv', 'vendor', '.bundle'];

async function foldersIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory() && entry.name !== '.git').map(({ name }) => name);
}

/**
 * The folders that an install made, as paths such as `workspace/node_modules` and `store/go`. In the workspace they are
 * the outermost that hold none of the project's files, and with `names` only those that are so named.
 */
export async function newFolders(
  outside: SandboxFolders,
  files: ProjectFiles,
  names?: string[],
): Promise<string[]> {
  const own = withParents(files.matching('**'));
  const found = (await foldersIn(outside.store)).map((name) => join('store', name));

  async function enter(folder: string): Promise<void> {
    for (const name of await foldersIn(join(outside.workspace, folder))) {
      const path = join(folder, name);
      if (own.has(path)) await enter(path);
      else if (names?.includes(name) ?? true) found.push(join('workspace', path));
    }
  }

  await enter('');
  return found;
}
