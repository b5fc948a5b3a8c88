import { mkdir, readFile, realpath, rename, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { makeScratchFolder, removeFolder } from '../../base/folders.js';
import { isWithin } from '../../base/paths.js';
import type { Folders, Sandbox, SandboxOptions } from '../../domain/sandbox.js';
import { copyLayout } from './copy-layout.js';
import { capabilitiesOf } from './isolations.js';
import { runLaunch } from './launch.js';
import { namespaceLayout } from './namespace-layout.js';

const LAYOUTS = { namespace: namespaceLayout, copy: copyLayout, none: copyLayout };
const MAX_READ_BYTES = 64 * 1024 * 1024;
const FOLDER_NAMES = ['workspace', 'home', 'tmp'] as const;

async function readInside(path: string, inside: Folders, outside: Folders): Promise<Buffer | null> {
  const name = FOLDER_NAMES.find((folder) => isWithin(path, inside[folder]));
  if (!name) return null;

  const file = await realpath(join(outside[name], relative(inside[name], path))).catch(() => null);
  if (file === null || !isWithin(file, outside[name])) return null;

  const stats = await stat(file);
  return stats.isFile() && stats.size <= MAX_READ_BYTES ? readFile(file) : null;
}

async function keepWorkspace(scratch: string, to: string): Promise<string> {
  // The home can hold the user's login, and removing the rest makes room for the patch.
  await Promise.allSettled(
    ['home', 'tmp', 'packages', 'changes'].map((name) => removeFolder(join(scratch, name))),
  );
  return rename(scratch, to).then(
    () => to,
    () => scratch,
  );
}

/** A fresh workspace, home and temporary folder to run commands in. The caller disposes of it. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const scratch = await makeScratchFolder();
  const outside = {
    workspace: join(scratch, 'workspace'),
    home: join(scratch, 'home'),
    tmp: join(scratch, 'tmp'),
  };

  try {
    await Promise.all(FOLDER_NAMES.map((name) => mkdir(outside[name])));
    const { endWith, ...layout } = await LAYOUTS[options.isolation](options, scratch, outside);

    return {
      ...layout,
      isolation: options.isolation,
      capabilities: capabilitiesOf(options.isolation),
      outside,
      run: (command) => runLaunch(layout.launch(command), command, endWith, scratch),
      readFile: (path) => readInside(path, layout.inside, outside),
      keep: (to) => keepWorkspace(scratch, to),
      dispose: () => removeFolder(scratch),
    };
  } catch (error) {
    await removeFolder(scratch);
    throw error;
  }
}

export async function withSandbox<T>(
  options: SandboxOptions,
  use: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const sandbox = await openSandbox(options);
  try {
    return await use(sandbox);
  } finally {
    // A folder that cannot be removed now is swept up later, and must not cost the result.
    await sandbox.dispose().catch(() => undefined);
  }
}
