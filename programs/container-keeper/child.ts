import { spawn, type SpawnOptions } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { attempt, noop, omitBy } from 'es-toolkit';
import { shellExitCode } from '../../lib/base/processes.js';
import { OWN_PROGRAMS, type CommandMessage } from '../../lib/runtime/sandbox/container/protocol.js';

/** Engines pass on the host's proxy settings, which can hold a password. */
export const IMAGE_VARIABLES = omitBy(process.env, (_value, name) => /_proxy$/i.test(name));
export const NOT_STARTED = 127;

export type Answer = (message: CommandMessage) => void;

export interface Started {
  input?: Writable;
  stop(): void;
}

export function wholePath(first: string | undefined): string {
  return [first, process.env.PATH, OWN_PROGRAMS].filter(Boolean).join(':');
}

export function printError(message: string, answer: Answer): void {
  answer({ type: 'stderr', data: Buffer.from(message).toString('base64') });
}

/** Starts a program in a process group of its own, and passes on what it prints. */
export function startChild(
  [program = '', ...args]: string[],
  options: Pick<SpawnOptions, 'env' | 'cwd' | 'uid' | 'gid'>,
  answer: Answer,
) {
  const child = spawn(program, args, { ...options, detached: true });
  child.stdin.on('error', noop);
  // When memory runs out, the kernel must choose the command and not the keeper.
  attempt(() => writeFileSync(`/proc/${String(child.pid)}/oom_score_adj`, '1000'));

  for (const type of ['stdout', 'stderr'] as const)
    child[type].on('data', (chunk: Buffer) => answer({ type, data: chunk.toString('base64') }));

  const exitCode = new Promise<number>((resolve) => {
    child.on('exit', (code, signal) => resolve(shellExitCode(code, signal)));
    child.on('error', ({ message }) => {
      printError(message, answer);
      resolve(NOT_STARTED);
    });
  });
  const closed = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  return { child, exitCode, closed };
}
