import { chmod, mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const OWNER_ONLY = 0o700;

/**
 * Closes the folder to other accounts, since it holds source, prompts, answer keys and the server's key. It may be
 * missing, read-only or on a file system with no permissions, none of which stops a command.
 */
export async function restrictStateDir(stateDir: string): Promise<void> {
  await chmod(stateDir, OWNER_ONLY).catch(() => undefined);
}

export async function ensureStateDir(stateDir: string): Promise<void> {
  await mkdir(stateDir, { recursive: true, mode: OWNER_ONLY });
  await restrictStateDir(stateDir);
  await writeFile(join(stateDir, '.gitignore'), '*\n');
}

/** A warning if the folder could not be closed to other accounts. */
export async function stateDirWarning(stateDir: string): Promise<string | undefined> {
  const { mode } = await stat(stateDir);
  if ((mode & 0o777 & ~OWNER_ONLY) === 0) return undefined;

  return `Other accounts can open ${stateDir}, which holds your source, prompts and results. It belongs to another account, or its file system keeps no permissions. Use a checkout of your own on a local disk.`;
}
