import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { copyFolder, writeFiles } from '../../base/folders.js';
import type { LaidSource, SandboxOptions } from '../../domain/sandbox.js';

export const SNAPSHOT_BRANCH = 'main';

/** Writes into `folder` what puts a snapshot on the user's branch. False when it is on that branch already. */
async function writeBranch(
  snapshot: string,
  branch: string | null | undefined,
  folder: string,
): Promise<boolean> {
  // Git cannot have both `main` and `main/x`.
  if (branch === undefined || branch?.split('/')[0] === SNAPSHOT_BRANCH) return false;

  const commit = await readFile(join(snapshot, '.git/refs/heads', SNAPSHOT_BRANCH), 'utf8');
  const files =
    branch === null
      ? { HEAD: commit }
      : { HEAD: `ref: refs/heads/${branch}\n`, [`refs/heads/${branch}`]: commit };

  await writeFiles(join(folder, '.git'), files);
  return true;
}

/** The folders that make up a workspace, the lowest first: the snapshot, and what puts it on the user's branch. */
export async function workspaceLayers(
  { snapshot, branch }: SandboxOptions,
  scratch: string,
): Promise<LaidSource[]> {
  if (snapshot === null) return [];

  const folder = join(scratch, 'branch');
  return (await writeBranch(snapshot, branch, folder))
    ? [{ folder: snapshot }, { folder }]
    : [{ folder: snapshot }];
}

/** The same workspace, as a copy. */
export async function copyWorkspace({ snapshot, branch }: SandboxOptions, to: string): Promise<void> {
  if (snapshot === null) return;

  await copyFolder(snapshot, to);
  await writeBranch(snapshot, branch, to);
}
