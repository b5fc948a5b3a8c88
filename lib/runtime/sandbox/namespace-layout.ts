import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../base/input-error.js';
import { programPath } from '../../base/package-paths.js';
import type { HostSandboxOptions, LaidSource, SandboxCommand, SandboxFolders } from '../../domain/sandbox.js';
import { copyWorkspace, workspaceLayers } from './branch.js';
import { overlayFlags, probeBubblewrap } from './bubblewrap.js';
import { copyLayers, hasPlace } from './laid.js';
import { runLaunch } from './launch.js';
import { CONFINED_FOLDERS as INSIDE, CONFINED_ROOT, variablesFor, type HostLayout } from './layout.js';
import { mountFlags, NAMESPACE_PATH } from './mounts.js';

const INDEX_DIR = `${CONFINED_ROOT}/index`;
const SOCKET_DIR = `${CONFINED_ROOT}/gateway`;

const CONFINEMENT = [
  ...[
    '--unshare-user',
    '--unshare-ipc',
    '--unshare-pid',
    '--unshare-uts',
    '--die-with-parent',
    '--cap-drop',
    'ALL',
  ],
  ...['--tmpfs', '/', '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/dev/shm', '--remount-ro', '/dev'],
];

/** The size of each folder that lives in memory. With no limit, each could take half of the host's. */
const MEMORY_FOLDER_BYTES = 128 * 1024 * 1024;

/** The flags that give one command a private view of a folder, and the host's folder that gets what it writes. */
type View = () => { flags: string[]; written: string };

function withSizes(flags: string[]): string[] {
  return flags.flatMap((flag) =>
    flag === '--tmpfs' ? ['--size', String(MEMORY_FOLDER_BYTES), flag] : [flag],
  );
}

/** Each command gets new overlays, because the kernel may refuse folders that an earlier one has yet to let go of. */
function overlayView(sources: LaidSource[], at: string, scratch: string): View {
  return () => {
    const changes = join(scratch, 'changes', randomUUID());
    const folders = sources.map(({ folder }) => folder);
    return { flags: overlayFlags(folders, changes, at), written: join(changes, 'upper') };
  };
}

function boundView(folder: string, at: string): View {
  return () => ({ flags: ['--bind', folder, at], written: folder });
}

async function copiedView(sources: LaidSource[], at: string, copy: string): Promise<View> {
  await copyLayers(sources, copy, CONFINED_ROOT);
  return boundView(copy, at);
}

/** Bubblewrap, with a workspace that is an overlay over the snapshot wherever that is possible. */
export async function namespaceLayout(
  options: HostSandboxOptions,
  scratch: string,
  outside: SandboxFolders,
): Promise<HostLayout> {
  const bubblewrap = await probeBubblewrap();
  if ('problem' in bubblewrap)
    throw new InputError(`There is no namespace isolation here: ${bubblewrap.problem}.`);

  const { snapshot, index, limits, laid = [] } = options;
  const viewOf = async (sources: LaidSource[], at: string) =>
    bubblewrap.overlays
      ? overlayView(sources, at, scratch)
      : copiedView(sources, at, join(scratch, 'changes', randomUUID()));

  async function workspaceView(): Promise<View> {
    if (snapshot && !options.keepChanges)
      return viewOf(await workspaceLayers(options, scratch), INSIDE.workspace);

    await copyWorkspace(options, outside.workspace);
    return boundView(outside.workspace, INSIDE.workspace);
  }

  const workspace = await workspaceView();
  const indexView = index?.access === 'scratch' ? await viewOf([index], INDEX_DIR) : null;
  const laidViews = await Promise.all(
    laid.map(async (folder) => ({
      folder,
      view: await viewOf(folder.sources, join(CONFINED_ROOT, folder.at)),
    })),
  );

  const socketDir = options.network === 'gateway' ? join(scratch, 'g') : undefined;
  if (socketDir) await mkdir(socketDir);

  const written = new Map<string, string>();
  const hostFlags = mountFlags(options, scratch);

  function laidFlags(): string[] {
    return laidViews.flatMap(({ folder, view }) => {
      if (!hasPlace(folder, scratch)) return [];
      const made = view();
      written.set(join(CONFINED_ROOT, folder.at), made.written);
      return made.flags;
    });
  }

  function indexFlags(): string[] {
    if (!index) return [];
    if (indexView) return indexView().flags;
    return [index.access === 'write' ? '--bind' : '--ro-bind', index.folder, INDEX_DIR];
  }

  const launch = (command: SandboxCommand) => {
    const flags = [
      ...CONFINEMENT,
      ...(options.network === 'host' ? [] : ['--unshare-net']),
      // Java fails when the control groups that it finds under /sys lie outside its own namespace.
      ...(options.wholeHost ? [] : ['--unshare-cgroup-try']),
      ...(options.wholeHost ? [] : ['--bind', outside.tmp, INSIDE.tmp]),
      ...['--bind', outside.home, INSIDE.home, '--bind', outside.store, INSIDE.store],
      ...workspace().flags,
      ...laidFlags(),
      ...hostFlags,
      ...indexFlags(),
      ...(socketDir ? ['--ro-bind', socketDir, SOCKET_DIR] : []),
      ...['--chdir', INSIDE.workspace],
    ];
    const relay = socketDir ? [process.execPath, programPath('relay'), join(SOCKET_DIR, 's')] : [];

    return {
      command: bubblewrap.path,
      args: [...(bubblewrap.sizes ? withSizes(flags) : flags), '--', ...relay, ...command.argv],
      env: variablesFor(command, options, INSIDE, NAMESPACE_PATH),
      cwd: scratch,
    };
  };

  return {
    inside: INSIDE,
    indexDir: INDEX_DIR,
    socketPath: socketDir && join(socketDir, 's'),
    written,
    launch,
    run: (command) => runLaunch(launch(command), command, { endWith: 'SIGKILL', scratch, limits }),
  };
}
