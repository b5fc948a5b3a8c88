import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { copyFolder } from '../../base/folders.js';
import { programPath } from '../../base/package-paths.js';
import type { Folders, SandboxOptions } from '../../domain/sandbox.js';
import { environmentOf, type Layout } from './layout.js';

/** A private copy of the snapshot. Commands run with the user's rights, under a supervisor. */
export async function copyLayout(
  options: SandboxOptions,
  scratch: string,
  outside: Folders,
): Promise<Layout> {
  const { snapshot, index } = options;
  if (snapshot) await copyFolder(snapshot, outside.workspace);
  if (options.packages) await copyFolder(options.packages, join(outside.workspace, 'node_modules'));

  const indexCopy = join(scratch, 'index');
  if (index?.access === 'scratch') await copyFolder(index.folder, indexCopy);

  const path = [dirname(process.execPath), process.env.PATH ?? '/usr/bin:/bin'];

  return {
    inside: outside,
    indexDir: index && index.access !== 'scratch' ? index.folder : indexCopy,
    socketPath: undefined,
    endWith: 'SIGTERM',
    launch: (command) => ({
      command: process.execPath,
      args: [programPath('supervisor'), randomUUID(), String(process.pid), ...command.argv],
      env: environmentOf(command, outside, path),
      cwd: outside.workspace,
    }),
  };
}
