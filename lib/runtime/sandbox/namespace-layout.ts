import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { copyFolder } from '../../base/folders.js';
import { InputError } from '../../base/input-error.js';
import { programPath } from '../../base/package-paths.js';
import type { Folders, SandboxOptions } from '../../domain/sandbox.js';
import { overlayFlags, probeBubblewrap } from './bubblewrap.js';
import { environmentOf, type Layout } from './layout.js';
import { mountFlags, NAMESPACE_PATH } from './mounts.js';

const INSIDE = { workspace: '/sandbox/workspace', home: '/sandbox/home', tmp: '/tmp' };
const INDEX_DIR = '/sandbox/index';
const SOCKET_DIR = '/sandbox/gateway';
const PACKAGES_DIR = join(INSIDE.workspace, 'node_modules');

const CONFINEMENT = [
  ...['--unshare-all', '--unshare-user', '--die-with-parent', '--cap-drop', 'ALL'],
  ...['--tmpfs', '/', '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/dev/shm', '--remount-ro', '/dev'],
];

/** The size of each folder that lives in memory. With no limit, each could take half of the host's. */
const MEMORY_FOLDER_BYTES = 128 * 1024 * 1024;

interface Overlay {
  source: string;
  at: string;
}

function withSizes(flags: string[]): string[] {
  return flags.flatMap((flag) =>
    flag === '--tmpfs' ? ['--size', String(MEMORY_FOLDER_BYTES), flag] : [flag],
  );
}

/** Bubblewrap, with a workspace that is an overlay over the snapshot wherever that is possible. */
export async function namespaceLayout(
  options: SandboxOptions,
  scratch: string,
  outside: Folders,
): Promise<Layout> {
  const bubblewrap = await probeBubblewrap();
  if ('problem' in bubblewrap)
    throw new InputError(`There is no namespace isolation here: ${bubblewrap.problem}.`);

  async function privateView(source: string | null, copy: string, at: string, mayOverlay: boolean) {
    if (source && mayOverlay) return [{ source, at }];
    if (source) await copyFolder(source, copy);
    return ['--bind', copy, at];
  }

  async function indexView({ folder, access }: NonNullable<SandboxOptions['index']>, mayOverlay: boolean) {
    if (access === 'scratch') return privateView(folder, join(scratch, 'index'), INDEX_DIR, mayOverlay);
    return [access === 'write' ? '--bind' : '--ro-bind', folder, INDEX_DIR];
  }

  const socketDir = options.network === 'gateway' ? join(scratch, 'g') : undefined;
  if (socketDir) await mkdir(socketDir);

  const mayOverlay = bubblewrap.overlays && !options.keepChanges;
  const parts: (string | Overlay)[] = [
    ...CONFINEMENT,
    ...(options.network === 'host' ? ['--share-net'] : []),
    ...(options.wholeHost ? [] : ['--bind', outside.tmp, INSIDE.tmp]),
    ...['--bind', outside.home, INSIDE.home],
    ...(await privateView(options.snapshot, outside.workspace, INSIDE.workspace, mayOverlay)),
    ...(options.packages
      ? await privateView(options.packages, join(scratch, 'packages'), PACKAGES_DIR, bubblewrap.overlays)
      : []),
    ...mountFlags(options),
    ...(options.index ? await indexView(options.index, bubblewrap.overlays) : []),
    ...(socketDir ? ['--ro-bind', socketDir, SOCKET_DIR] : []),
    ...['--chdir', INSIDE.workspace],
  ];
  // Each command gets new overlays, because the kernel may refuse folders that an earlier one has yet to let go of.
  const expand = (part: string | Overlay) =>
    typeof part === 'string'
      ? part
      : overlayFlags(part.source, join(scratch, 'changes', randomUUID()), part.at);
  const flags = () => (bubblewrap.sizes ? withSizes(parts.flatMap(expand)) : parts.flatMap(expand));
  const relay = socketDir ? [process.execPath, programPath('relay'), join(SOCKET_DIR, 's')] : [];

  return {
    inside: INSIDE,
    indexDir: INDEX_DIR,
    socketPath: socketDir && join(socketDir, 's'),
    endWith: 'SIGKILL',
    launch: (command) => ({
      command: bubblewrap.path,
      args: [...flags(), '--', ...relay, ...command.argv],
      env: environmentOf(command, INSIDE, NAMESPACE_PATH),
      cwd: scratch,
    }),
  };
}
