import { execa } from 'execa';
import { findProgram } from '../../base/find-program.js';
import { packagePath } from '../../base/package-paths.js';
import { cachedProgram, findConda, installFromCondaForge, installProgram } from '../../base/tool-cache.js';
import { wasKilled } from './host/signs.js';

export interface Bubblewrap {
  path: string;
  /** Without overlays (before 0.11, or on some file systems) each workspace is a copy. */
  overlays: boolean;
}

export type Probe = Bubblewrap | { problem: string };

const BASICS = ['--unshare-all', '--unshare-user', '--ro-bind', '/', '/', '--proc', '/proc'];
const OVERLAY = ['--overlay-src', packagePath('config'), '--tmp-overlay', '/tmp'];

async function tryOut(path: string): Promise<Probe> {
  const start = (flags: string[]) => execa(path, [...flags, 'true'], { reject: false, stdin: 'ignore' });
  // The answer is kept for the life of the process, so a try that was killed must not decide it.
  const attempt = (flags: string[]) =>
    start(flags).then((result) => (wasKilled(result.exitCode ?? null) ? start(flags) : result));
  if (!(await attempt([...BASICS, ...OVERLAY])).failed) return { path, overlays: true };

  const plain = await attempt(BASICS);
  return plain.failed
    ? { problem: `this host forbids user namespaces (${plain.stderr})` }
    : { path, overlays: false };
}

async function probe(): Promise<Probe> {
  if (process.platform !== 'linux') return { problem: 'namespaces need Linux' };

  const found = cachedProgram('bwrap') ?? findProgram('bwrap');
  const installed = found ? await tryOut(found) : undefined;
  if (installed && ('problem' in installed || installed.overlays)) return installed;

  const conda = findConda();
  const install = (prefix: string) => installFromCondaForge(conda ?? '', 'bubblewrap>=0.11', prefix);
  const fresh = conda ? await installProgram('bwrap', install).then(tryOut, () => undefined) : undefined;
  if (fresh && 'path' in fresh) return fresh;

  return installed ?? fresh ?? { problem: 'bubblewrap is not installed (try "sudo apt install bubblewrap")' };
}

let probed: Promise<Probe> | undefined;

/** Finds or installs bubblewrap, and tries it, since some hosts forbid what it needs. */
export function probeBubblewrap(): Promise<Probe> {
  return (probed ??= probe());
}
