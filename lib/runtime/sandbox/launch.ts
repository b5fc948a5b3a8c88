import { spawn } from 'node:child_process';
import { signalProcess } from '../../base/processes.js';
import type { Limits } from '../../domain/environment.js';
import type { CommandResult, HostCommand, SandboxCommand } from '../../domain/sandbox.js';
import { familyOf } from './host/family.js';
import { watchHost } from './host/watch.js';
import { inputOf } from './layout.js';
import { makeCgroup } from './limits/cgroup.js';
import { watchLimits } from './limits/watch.js';
import { concluded, Tail } from './result.js';

/** How long a pipe may stay open after its process has ended. */
const DRAIN_MS = 2000;

interface LaunchSettings {
  /** The signal that makes the outermost process end everything below it. */
  endWith: NodeJS.Signals;
  scratch: string;
  limits?: Limits;
}

function tailOf(stream: NodeJS.ReadableStream): Tail {
  const tail = new Tail();
  stream.on('data', (chunk: Buffer) => tail.add(chunk));
  return tail;
}

/** Runs a sandbox's outermost process in its own process group, and resolves when it has ended and its pipes close. */
export async function runLaunch(
  launch: HostCommand,
  command: SandboxCommand,
  { endWith, scratch, limits = {} }: LaunchSettings,
): Promise<CommandResult> {
  const { signal, onStdout } = command;
  if (signal?.aborted) return { exitCode: null, stdout: '', stderr: '' };

  const cgroup = makeCgroup(limits);
  const [program = '', ...args] = [...cgroup.launcher, launch.command, ...launch.args];
  const child = spawn(program, args, { cwd: launch.cwd, env: launch.env, detached: true });
  const watch = watchHost(scratch, child.pid);
  const stdout = tailOf(child.stdout);
  const stderr = tailOf(child.stderr);
  if (onStdout) child.stdout.on('data', onStdout);

  // A command is free to exit without reading its input.
  inputOf(command).pipe(child.stdin.on('error', () => undefined));

  const end = () => {
    if (child.pid === undefined) return;
    signalProcess(-child.pid, endWith);
    // A suspended process handles no signal until it is continued.
    signalProcess(-child.pid, 'SIGCONT');
  };
  signal?.addEventListener('abort', end);

  const members = async () => (await familyOf(child.pid)).map(({ pid }) => pid);
  const limitWatch = watchLimits(limits, { members, cgroups: cgroup.folders, folders: [scratch] }, end);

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
      const neverStarted = exitCode === 1 && stderr.text.startsWith('bwrap: ');
      resolve({
        exitCode: signal?.aborted ? null : neverStarted ? 127 : exitCode,
        stdout: stdout.text,
        stderr: stderr.text,
      });
    });
  });

  const overLimit = await limitWatch.end();
  await cgroup.remove();
  return concluded(result, overLimit, watch, signal);
}
