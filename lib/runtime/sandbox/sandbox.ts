import { mkdir, readFile, realpath, rename, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { copyFolder, makeScratchFolder, removeFolder, writeFiles } from '../../base/folders.js';
import { isWithin } from '../../base/paths.js';
import type {
  Content,
  HostSandbox,
  HostSandboxOptions,
  Isolation,
  Sandbox,
  SandboxFolders,
  SandboxOptions,
} from '../../domain/sandbox.js';
import { probeBubblewrap } from './bubblewrap.js';
import { copyLayout } from './copy-layout.js';
import { capabilitiesOf } from './isolations.js';
import { FOLDER_NAMES, keepPathAtLogin, MAX_READ_BYTES, type Layout } from './layout.js';
import { namespaceLayout } from './namespace-layout.js';

type MakeLayout<Made extends Layout> = (
  options: SandboxOptions,
  scratch: string,
  outside: SandboxFolders,
) => Promise<Made>;

const HOST_LAYOUTS = { namespace: namespaceLayout, copy: copyLayout, none: copyLayout };
const LAYOUTS: Record<Isolation, MakeLayout<Layout>> = {
  ...HOST_LAYOUTS,
  container: async (...args) => (await import('./container/layout.js')).containerLayout(...args),
};

async function readInside(path: string, layout: Layout, outside: SandboxFolders): Promise<Buffer | null> {
  const own = FOLDER_NAMES.map((name) => [layout.inside[name], outside[name]] as const);
  const [seenAt, folder] = [...layout.written, ...own].find(([at]) => isWithin(path, at)) ?? [];
  if (!seenAt || !folder) return null;

  const file = await realpath(join(folder, relative(seenAt, path))).catch(() => null);
  if (file === null || !isWithin(file, folder)) return null;

  const stats = await stat(file);
  return stats.isFile() && stats.size <= MAX_READ_BYTES ? readFile(file) : null;
}

async function putInside(at: string, content: Content, { inside }: Layout, outside: SandboxFolders) {
  const name = FOLDER_NAMES.find((each) => isWithin(at, inside[each]));
  if (!name) throw new Error(`${at} is not in a folder of the sandbox.`);

  const to = join(outside[name], relative(inside[name], at));
  await (typeof content === 'string' ? copyFolder(content, to) : writeFiles(to, content));
}

async function keepWorkspace(layout: Layout, scratch: string, to: string): Promise<string> {
  await layout.close?.().catch(() => undefined);
  // The home can hold the user's login, and removing the rest makes room for the patch.
  await Promise.allSettled(
    ['home', 'tmp', 'store', 'changes', 'programs'].map((name) => removeFolder(join(scratch, name))),
  );
  return rename(scratch, to).then(
    () => to,
    () => scratch,
  );
}

async function open<Made extends Layout>(options: SandboxOptions, makeLayout: MakeLayout<Made>) {
  const scratch = await makeScratchFolder();
  const outside = {
    workspace: options.sharedWorkspace ?? join(scratch, 'workspace'),
    home: join(scratch, 'home'),
    tmp: join(scratch, 'tmp'),
    store: join(scratch, 'store'),
  };

  try {
    await Promise.all(FOLDER_NAMES.map((name) => mkdir(join(scratch, name))));
    if (options.toolchain) await keepPathAtLogin(outside.home);
    const layout = await makeLayout(options, scratch, outside);

    const sandbox: Sandbox = {
      isolation: options.isolation,
      capabilities: capabilitiesOf(options.isolation),
      inside: layout.inside,
      outside,
      socketPath: layout.socketPath,
      run: layout.run,
      put: layout.put ?? ((at, content) => putInside(at, content, layout, outside)),
      readFile: layout.readFile ?? ((path) => readInside(path, layout, outside)),
      saveImage: layout.saveImage,
      laidSetup: layout.laidSetup,
      keep: (to) => keepWorkspace(layout, scratch, to),
      async dispose() {
        await layout.close?.().catch(() => undefined);
        await removeFolder(scratch);
      },
    };
    return { sandbox, layout };
  } catch (error) {
    await removeFolder(scratch);
    throw error;
  }
}

/** A fresh workspace, home and temporary folder to run commands in. The caller disposes of it. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  return (await open(options, LAYOUTS[options.isolation])).sandbox;
}

/** The isolation itself if it can run the host's programs, and otherwise the strongest here that can. */
export async function hostIsolation(isolation: Isolation): Promise<keyof typeof HOST_LAYOUTS> {
  if (isolation !== 'container') return isolation;
  return 'problem' in (await probeBubblewrap()) ? 'copy' : 'namespace';
}

/** A sandbox for the user's own programs. */
export async function openHostSandbox(options: HostSandboxOptions): Promise<HostSandbox> {
  const isolation = await hostIsolation(options.isolation);
  const { sandbox, layout } = await open({ ...options, isolation }, HOST_LAYOUTS[isolation]);
  return { ...sandbox, indexDir: layout.indexDir, launch: layout.launch };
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
