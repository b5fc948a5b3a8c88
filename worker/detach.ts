import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const LARGEST_LOG_BYTES = 10 * 1024 * 1024;

const logFile = (stateDir: string) => join(stateDir, 'service.log');

/** Starts a process that outlives this one and its terminal. `more` are its descriptors from 3 on. */
export function spawnDetached(
  stateDir: string,
  [command = '', ...args]: string[],
  env = process.env,
  more: (number | 'ipc')[] = [],
): ChildProcess {
  const isLarge = (statSync(logFile(stateDir), { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG_BYTES;
  const log = openSync(logFile(stateDir), isLarge ? 'w' : 'a', 0o600);

  const child = spawn(command, args, {
    cwd: join(stateDir, '..'),
    env,
    detached: true,
    stdio: ['ignore', log, log, ...more],
  });
  child.on('error', () => undefined).unref();
  closeSync(log);

  return child;
}

/** Like `spawnDetached`, and gives the process's id. */
export function startDetached(stateDir: string, command: string, args: string[], env = process.env): number {
  const { pid } = spawnDetached(stateDir, [command, ...args], env);
  if (pid === undefined) throw new Error(`${command} could not be started.`);
  return pid;
}

export function endOfLog(stateDir: string): string {
  return readFileSync(logFile(stateDir), 'utf8').slice(-1500).trim();
}
