import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { copyFolder, removeFolder } from '../../base/folders.js';
import { programPath } from '../../base/package-paths.js';
import type { HostSandboxOptions, SandboxCommand, SandboxFolders } from '../../domain/sandbox.js';
import { copyWorkspace } from './branch.js';
import { copyLayers, hasPlace } from './laid.js';
import { runLaunch } from './launch.js';
import { variablesFor, type HostLayout } from './layout.js';

/** A private copy of the snapshot. Commands run with the user's rights, under a supervisor. */
export async function copyLayout(
  options: HostSandboxOptions,
  scratch: string,
  outside: SandboxFolders,
): Promise<HostLayout> {
  const { index, sharedWorkspace } = options;
  const laid = (options.laid ?? []).filter(({ at }) => !sharedWorkspace || !at.startsWith('workspace/'));
  await copyWorkspace(options, outside.workspace);
  for (const { at, sources } of laid) await copyLayers(sources, join(scratch, at), scratch);

  const indexCopy = join(scratch, 'index');
  if (index?.access === 'scratch') await copyFolder(index.folder, indexCopy);

  const path = [dirname(process.execPath), process.env.PATH ?? '/usr/bin:/bin'];
  const launch = (command: SandboxCommand) => ({
    command: process.execPath,
    args: [programPath('supervisor'), randomUUID(), String(process.pid), ...command.argv],
    env: variablesFor(command, options, outside, path),
    cwd: outside.workspace,
  });

  return {
    inside: outside,
    indexDir: index && index.access !== 'scratch' ? index.folder : indexCopy,
    socketPath: undefined,
    written: new Map(),
    launch,
    run: (command) => runLaunch(launch(command), command, { endWith: 'SIGTERM', scratch }),
    async close() {
      for (const folder of laid) if (hasPlace(folder, scratch)) await removeFolder(join(scratch, folder.at));
    },
  };
}
