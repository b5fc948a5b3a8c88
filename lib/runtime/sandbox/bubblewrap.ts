import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findProgram } from '../../base/find-program.js';
import { makeScratchFolder, removeFolder } from '../../base/folders.js';
import { packagePath } from '../../base/package-paths.js';
import { cachedProgram, findConda, installFromCondaForge, installProgram } from '../../base/tool-cache.js';
import { wasKilled } from './host/signs.js';

export interface Bubblewrap {
  path: string;
  /** Without overlays (before 0.11, or on some file systems) each workspace is a copy. */
  overlays: boolean;
  /** It can limit the size of a folder in memory (from 0.7). */
  sizes: boolean;
}

export type Probe = Bubblewrap | { problem: string };

const BASICS = ['--unshare-all', '--unshare-user', '--ro-bind', '/', '/', '--proc', '/proc'];

/** Makes the two folders that an overlay writes to, in the new folder `changes`. */
export function makeOverlayFolders(changes: string): { upper: string; work: string } {
  const folders = { upper: join(changes, 'upper'), work: join(changes, 'work') };
  for (const folder of Object.values(folders)) mkdirSync(folder, { recursive: true });
  return folders;
}

/** The flags that show `sources`, the lowest first, at `at`, and keep what is written there in `changes`, on disk. */
export function overlayFlags(sources: string[], changes: string, at: string): string[] {
  const { upper, work } = makeOverlayFolders(changes);
  return [...sources.flatMap((source) => ['--overlay-src', source]), '--overlay', upper, work, at];
}

async function tryOut(path: string): Promise<Probe> {
  const start = (flags: string[]) =>
    execa(path, [...BASICS, ...flags, 'true'], { reject: false, stdin: 'ignore' });
  // The answer is kept for the life of the process, so a try that was killed must not decide it.
  const attempt = (flags: string[]) =>
    start(flags).then((result) => (wasKilled(result.exitCode ?? null) ? start(flags) : result));

  const scratch = await makeScratchFolder();
  try {
    const overlay = await attempt(overlayFlags([packagePath('config')], scratch, '/tmp'));
    if (!overlay.failed) return { path, overlays: true, sizes: true };
  } finally {
    await removeFolder(scratch);
  }

  if (!(await attempt(['--size', '4096', '--tmpfs', '/tmp'])).failed)
    return { path, overlays: false, sizes: true };
  const plain = await attempt([]);
  return plain.failed
    ? { problem: `this host forbids user namespaces (${plain.stderr})` }
    : { path, overlays: false, sizes: false };
}

/** Undefined when the install fails, as it does with no network. */
function tryFreshInstall(conda: string): Promise<Probe | undefined> {
  const install = (prefix: string) => installFromCondaForge(conda, 'bubblewrap>=0.11', prefix);
  return installProgram('bwrap', install).then(tryOut, () => undefined);
}

async function probe(): Promise<Probe> {
  if (process.platform !== 'linux') return { problem: 'namespaces need Linux' };

  const found = cachedProgram('bwrap') ?? findProgram('bwrap');
  const installed = found ? await tryOut(found) : undefined;
  if (installed && ('problem' in installed || installed.overlays)) return installed;

  const conda = findConda();
  const fresh = conda ? await tryFreshInstall(conda) : undefined;
  if (fresh && 'path' in fresh) return fresh;

  return installed ?? fresh ?? { problem: 'bubblewrap is not installed (try "sudo apt install bubblewrap")' };
}

let probed: Promise<Probe> | undefined;

/** Finds or installs bubblewrap, and tries it, since some hosts forbid what it needs. */
export function probeBubblewrap(): Promise<Probe> {
  probed ??= probe();
  // A probe that threw, as on a full disk, is made again the next time.
  probed.catch(() => (probed = undefined));
  return probed;
}
