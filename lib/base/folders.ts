import { lstat, mkdir, mkdtemp, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { isRunning, processNamespace } from './processes.js';

/** Scratch folders hold Unix sockets, whose paths must stay under about 100 bytes. */
const LONGEST_SCRATCH_ROOT = 60;

/** Some systems delete temporary files after three days, so an older folder may no longer be whole. */
const KEPT_MS = 3 * 24 * 3600_000;

const namespace = processNamespace();

export function scratchRoot(): Promise<string> {
  return realpath(Buffer.byteLength(tmpdir()) > LONGEST_SCRATCH_ROOT ? '/tmp' : tmpdir());
}

/** Names this process among those of its host. What carries it can be removed once `isAbandoned` says so. */
export const OWNER_MARK = `assay-${namespace}-${process.pid}`;

/** Whether a name begins with the mark of a process that has died. */
export function isAbandoned(name: string): boolean {
  const owner = new RegExp(`^assay-${namespace}-(\\d+)-\\w+$`).exec(name)?.[1];
  return owner !== undefined && !isRunning(Number(owner));
}

/** Makes a private folder outside any repository. Its name has this process's id, for clean-up after a crash. */
export async function makeScratchFolder(): Promise<string> {
  return mkdtemp(join(await scratchRoot(), `${OWNER_MARK}-`));
}

/** The path for a folder that must outlive this process, for up to three days. `key` is a hash in hexadecimal. */
export async function keptFolder(key: string): Promise<string> {
  return join(await scratchRoot(), `assay-kept-${key}`);
}

async function isExpired(folder: string): Promise<boolean> {
  const stats = await lstat(folder).catch(() => null);
  return stats !== null && stats.uid === process.getuid?.() && Date.now() - stats.ctimeMs > KEPT_MS;
}

/** Removes the scratch folders of processes that have died, and kept folders that nobody came back for. */
export async function sweepScratchFolders(): Promise<void> {
  const root = await scratchRoot();

  for (const name of await readdir(root)) {
    const isKept = /^assay-kept-[\da-f]+$/.test(name);
    if (isAbandoned(name) || (isKept && (await isExpired(join(root, name)))))
      await removeFolder(join(root, name)).catch(() => undefined);
  }
}

/** Removes a folder even when an agent took away its permissions. */
export async function removeFolder(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    await execa('chmod', ['-R', 'u+rwX', folder], { reject: false });
    await rm(folder, { recursive: true, force: true });
  }
}

/** Moves a file or folder to a path that is free, on any file system. */
export async function move(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  await execa('mv', [from, to]);
}

/** Copies a folder's content, using copy-on-write where the file system supports it. */
export async function copyFolder(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  const flags =
    process.platform === 'linux' ? ['-RP', '--preserve=mode,timestamps', '--reflink=auto'] : ['-RPpc'];
  await execa('cp', [...flags, `${from}/.`, to]);
}

/** Writes texts by their paths in a folder, for their owner alone to read. */
export async function writeFiles(folder: string, files: Record<string, string>): Promise<void> {
  await mkdir(folder, { recursive: true });

  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content, { mode: 0o600 });
  }
}
