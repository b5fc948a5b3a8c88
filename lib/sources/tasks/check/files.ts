import { cp, lstat, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SandboxAccess } from '../../../domain/sandbox.js';
import { listFolder } from '../../../runtime/sandbox/subject-files.js';

/**
 * Deletes `path` in the workspace and returns its path on the host. Any parent that is not a real folder is replaced
 * by one, because a symbolic link left by the agent could redirect a write to outside the sandbox.
 */
export async function clearPath(sandbox: SandboxAccess, path: string): Promise<string> {
  let folder = sandbox.outside.workspace;

  for (const name of path.split('/').slice(0, -1)) {
    folder = join(folder, name);
    if ((await lstat(folder).catch(() => null))?.isDirectory()) continue;
    await rm(folder, { force: true });
    await mkdir(folder);
  }

  const target = join(sandbox.outside.workspace, path);
  await rm(target, { recursive: true, force: true });
  return target;
}

export async function putFile(sandbox: SandboxAccess, path: string, content: string): Promise<void> {
  await writeFile(await clearPath(sandbox, path), content);
}

export async function readWorkspaceFile(sandbox: SandboxAccess, path: string): Promise<string | null> {
  return (await sandbox.readFile(join(sandbox.inside.workspace, path)))?.toString('utf8') ?? null;
}

/** Copies a folder's files into the workspace under `at`, replacing any that exist. */
export async function copyIntoWorkspace(sandbox: SandboxAccess, folder: string, at: string): Promise<void> {
  for (const { path } of await listFolder(folder)) {
    await cp(join(folder, path), await clearPath(sandbox, join(at, path)), { verbatimSymlinks: true });
  }
}
