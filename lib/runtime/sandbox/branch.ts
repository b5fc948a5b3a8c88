import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { LaidSource, SandboxOptions } from '../../domain/sandbox.js';

export const SNAPSHOT_BRANCH = 'main';

/** The folders that make up a workspace, the lowest first: the snapshot, and what puts it on the user's branch. */
export async function workspaceLayers(
  { snapshot, branch = SNAPSHOT_BRANCH }: SandboxOptions,
  scratch: string,
): Promise<LaidSource[]> {
  if (snapshot === null) return [];
  // Git cannot have both `main` and `main/x`.
  if (branch?.split('/')[0] === SNAPSHOT_BRANCH) return [{ folder: snapshot }];

  const folder = join(scratch, 'branch');
  const commit = await readFile(join(snapshot, '.git/refs/heads', SNAPSHOT_BRANCH), 'utf8');
  const files =
    branch === null
      ? { HEAD: commit }
      : { HEAD: `ref: refs/heads/${branch}\n`, [`refs/heads/${branch}`]: commit };

  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, '.git', name)), { recursive: true });
    await writeFile(join(folder, '.git', name), text);
  }
  return [{ folder: snapshot }, { folder }];
}
