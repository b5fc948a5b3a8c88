import { lstat, mkdir, mkdtemp, readdir, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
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

/** Makes a private folder outside any repository. Its name has this process's id, for clean-up after a crash. */
export async function makeScratchFolder(): Promise<string> {
  return mkdtemp(join(await scratchRoot(), `assay-${namespace}-${process.pid}-`));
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
  const pattern = new RegExp(`^assay-${namespace}-(\\d+)-\\w{6}$`);

  for (const name of await readdir(root)) {
    const owner = pattern.exec(name)?.[1];
    const isKept = /^assay-kept-[\da-f]+$/.test(name);
    const isAbandoned = owner ? !isRunning(Number(owner)) : isKept && (await isExpired(join(root, name)));
    if (isAbandoned) await removeFolder(join(root, name)).catch(() => undefined);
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

/** Copies a folder's content, using copy-on-write where the file system supports it. */
export async function copyFolder(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  const flags =
    process.platform === 'linux' ? ['-RP', '--preserve=mode,timestamps', '--reflink=auto'] : ['-RPpc'];
  await execa('cp', [...flags, `${from}/.`, to]);
}
