import { lstatSync } from 'node:fs';
import { lstat, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { copyFolder } from '../../base/folders.js';
import type { LaidFolder, LaidSource } from '../../domain/sandbox.js';
import { toRaw } from './work/tree.js';

/** Makes a file or a link that names the folder `from` name `to` instead. */
async function repin(path: string, from: string, to: string): Promise<void> {
  if ((await lstat(path)).isSymbolicLink()) {
    const target = await readlink(path);
    await rm(path);
    await symlink(target.replaceAll(from, to), path);
    return;
  }

  const text = await readFile(path, 'latin1');
  await writeFile(path, text.split(toRaw(from)).join(toRaw(to)), 'latin1');
}

/** Copies layers into one folder. `root` is the folder that holds the workspace, as commands will see it. */
export async function copyLayers(sources: LaidSource[], to: string, root: string): Promise<void> {
  for (const { folder, pinned } of sources) {
    await copyFolder(folder, to);
    if (!pinned || pinned.to === root) continue;
    for (const path of pinned.paths) await repin(join(to, path), pinned.to, root);
  }
}

/** False when a command or a patch has put a link or a file on the way to the folder, or in its place. */
export function hasPlace({ at }: LaidFolder, scratch: string): boolean {
  const steps: string[] = [];
  for (let path = at; path !== '.'; path = dirname(path)) steps.unshift(join(scratch, path));
  return steps.every((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? true);
}
