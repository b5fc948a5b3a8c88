import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { SandboxFolders, SandboxOptions } from '../../../domain/sandbox.js';
import { copyWorkspace } from '../branch.js';
import { CONFINED_FOLDERS as INSIDE, CONFINED_ROOT, variablesFor, type Layout } from '../layout.js';
import { changesFolder, startContainer } from './container.js';
import { folderFlags } from './flags.js';
import { privateView } from './overlays.js';
import { workplaceLayout } from './workplace.js';

/** A container whose workspace, home and dependencies are folders of the host, unless its image is a workplace. */
export async function containerLayout(
  options: SandboxOptions,
  scratch: string,
  outside: SandboxFolders,
): Promise<Layout> {
  const { image, laid = [] } = options;
  if (!image) throw new Error('A container needs an image, and none was planned.');
  if (image.workplace) return workplaceLayout(image, image.workplace, options, scratch);

  await copyWorkspace(options, outside.workspace);
  const changes = changesFolder(scratch);
  const flags = folderFlags(outside, changes);
  const written = new Map<string, string>();

  for (const [index, { at, sources }] of laid.entries()) {
    // An engine would make a missing mount point as root.
    await mkdir(join(scratch, at), { recursive: true });
    const view = await privateView(image, sources, join(CONFINED_ROOT, at), join(changes, String(index)));
    flags.push(view.flag);
    written.set(join(CONFINED_ROOT, at), view.written);
  }

  const container = await startContainer(image, options, scratch, flags);
  return {
    inside: INSIDE,
    socketPath: container.socketPath,
    written,
    run: (command) => container.run(command, { env: variablesFor(command, options, INSIDE, []) }),
    close: container.close,
  };
}
