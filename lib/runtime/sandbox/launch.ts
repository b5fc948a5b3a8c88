import { spawn } from 'node:child_process';
import { signalProcess } from '../../base/processes.js';
import type { CommandResult, HostCommand, SandboxCommand } from '../../domain/sandbox.js';
import { wasKilled } from './host/signs.js';
import { watchHost } from './host/watch.js';

const KEPT_BYTES = 64 * 1024;
/** How long a pipe may stay open after its process has ended. */
const DRAIN_MS = 2000;

function tailOf(stream: NodeJS.ReadableStream): () => string {
  let tail = Buffer.alloc(0);
  stream.on('data', (chunk: Buffer) => (tail = Buffer.concat([tail, chunk]).subarray(-KEPT_BYTES)));
  return () => tail.toString('utf8');
}

/** Runs a sandbox's outermost process in its own process group, and resolves when it has ended and its pipes close. */
export async function runLaunch(
  launch: HostCommand,
  command: SandboxCommand,
  endWith: NodeJS.Signals,
  scratch: string,
): Promise<CommandResult> {
  const { signal, onStdout } = command;
  if (signal?.aborted) return { exitCode: null, stdout: '', stderr: '' };

  const child = spawn(launch.command, launch.args, { cwd: launch.cwd, env: launch.env, detached: true });
  const watch = watchHost(scratch, child.pid);
  const stdout = tailOf(child.stdout);
  const stderr = tailOf(child.stderr);
  if (onStdout) child.stdout.on('data', onStdout);

  // A command is free to exit without reading its input.
  child.stdin.on('error', () => undefined).end(command.stdin ?? '');

  const end = () => {
    if (child.pid === undefined) return;
    signalProcess(-child.pid, endWith);
    // A suspended process handles no signal until it is continued.
    signalProcess(-child.pid, 'SIGCONT');
  };
  signal?.addEventListener('abort', end);

  const result = await new Promise<CommandResult>((resolve) => {
    let drain: NodeJS.Timeout | undefined;

    child.on('error', (error) => resolve({ exitCode: 127, stdout: '', stderr: error.message }));
    child.on('exit', () => {
      signal?.removeEventListener('abort', end);
      // `setImmediate` gives this process one more turn to read what is in the pipes, in case it was short of CPU.
      const cut = () => setImmediate(() => [child.stdout.destroy(), child.stderr.destroy()]);
      drain = setTimeout(cut, DRAIN_MS);
    });
    child.on('close', (exitCode) => {
      clearTimeout(drain);
      const neverStarted = exitCode === 1 && stderr().startsWith('bwrap: ');
      resolve({
        exitCode: signal?.aborted ? null : neverStarted ? 127 : exitCode,
        stdout: stdout(),
        stderr: stderr(),
      });
    });
  });

  const disturbances = await watch.end(result.stderr, !signal?.aborted && wasKilled(result.exitCode));
  return disturbances.length === 0 ? result : { ...result, disturbances };
}
