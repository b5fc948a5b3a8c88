import { execa } from 'execa';
import { findProgram } from '../lib/base/find-program.js';
import { cachedProgram } from '../lib/base/tool-cache.js';
import { probeBubblewrap } from '../lib/runtime/sandbox/bubblewrap.js';

/** The command is the first process of its namespace, so the kernel ends its children when it ends. */
const FLAGS = ['--unshare-net', '--unshare-pid', '--as-pid-1', '--dev-bind', '/', '/'];

async function findBubblewrap(): Promise<{ path: string } | { problem: string }> {
  const path = cachedProgram('bwrap') ?? findProgram('bwrap');
  return path ? { path } : probeBubblewrap();
}

/** What to put before a command to give it a loopback of its own and this machine's files, or why there is nothing. */
export async function networkNamespace(): Promise<{ launcher: string[] } | { problem: string }> {
  const bubblewrap = await findBubblewrap();
  if ('problem' in bubblewrap) return bubblewrap;

  // In a user namespace root loses its rights over other accounts' files, so it gets one only where it needs one.
  let reason = '';
  for (const flags of [FLAGS, ['--unshare-user', ...FLAGS]]) {
    const trial = await execa(bubblewrap.path, [...flags, '/bin/sh', '-c', ''], { reject: false });
    if (!trial.failed) return { launcher: [bubblewrap.path, ...flags] };
    reason = trial.stderr;
  }
  return { problem: `this host forbids user namespaces (${reason})` };
}
