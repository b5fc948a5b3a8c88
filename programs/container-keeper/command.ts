import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, noop, omitBy } from 'es-toolkit';
import { shellExitCode, signalProcess } from '../../lib/base/processes.js';
import {
  CHANGES_FOLDER,
  OWN_PROGRAMS,
  type CommandMessage,
  type RunRequest,
} from '../../lib/runtime/sandbox/container/protocol.js';
import { CONFINED_FOLDERS, KEPT_PATH } from '../../lib/runtime/sandbox/layout.js';
import { watchLimits, type Gauges } from '../../lib/runtime/sandbox/limits/watch.js';
import { OWNER_VARIABLES, returnFiles } from './owner.js';

/** Engines pass on the host's proxy settings, which can hold a password. */
const IMAGE_VARIABLES = omitBy(process.env, (_value, name) => /_proxy$/i.test(name));
const NOT_STARTED = 127;

function commandProcesses(): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid);
}

const { workspace, home, tmp } = CONFINED_FOLDERS;
const GAUGES: Gauges = {
  members: () => Promise.resolve(commandProcesses()),
  cgroups: ['/sys/fs/cgroup', '/sys/fs/cgroup/memory', '/sys/fs/cgroup/pids'],
  folders: [tmp, home, workspace, '/'],
  skip: [tmp, home, workspace, CHANGES_FOLDER, '/proc', '/sys', '/dev'],
};

/** Kills every process in the container but its first and this one. */
export function endCommand(): void {
  signalProcess(-1, 'SIGKILL');
}

let input: Writable | undefined;

/** Passes base 64 to the command's standard input, or ends that. */
export function passInput(data: string | undefined): void {
  if (data === undefined) input?.end();
  else input?.write(Buffer.from(data, 'base64'));
}

function start({ argv: [program = '', ...args], env }: RunRequest): ChildProcessWithoutNullStreams {
  const path = [env.PATH, process.env.PATH, OWN_PROGRAMS].filter(Boolean).join(':');
  const variables = { ...IMAGE_VARIABLES, ...OWNER_VARIABLES, ...env, PATH: path, [KEPT_PATH]: path };
  const child = spawn(program, args, { env: variables, cwd: workspace, detached: true });

  // When memory runs out, the kernel must choose the command and not the keeper.
  attempt(() => writeFileSync(`/proc/${String(child.pid)}/oom_score_adj`, '1000'));
  input = child.stdin.on('error', noop);
  return child;
}

/** Runs one command, and answers once it and all that it started have ended. */
export async function runCommand(
  request: RunRequest,
  send: (message: CommandMessage) => void,
): Promise<void> {
  const limits = watchLimits(request.limits, GAUGES, endCommand);
  const child = start(request).on('exit', endCommand);

  for (const type of ['stdout', 'stderr'] as const)
    child[type].on('data', (chunk: Buffer) => send({ type, data: chunk.toString('base64') }));

  const exitCode = await new Promise<number>((resolve) => {
    child.on('close', (code, signal) => resolve(shellExitCode(code, signal)));
    child.on('error', ({ message }) => {
      send({ type: 'stderr', data: Buffer.from(message).toString('base64') });
      resolve(NOT_STARTED);
    });
  });
  while (commandProcesses().length > 0) await sleep(5).then(endCommand);

  const overLimit = await limits.end();
  returnFiles();
  send({ type: 'exit', exitCode, overLimit });
}
