import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const LARGEST_LOG_BYTES = 10 * 1024 * 1024;

export const logFile = (stateDir: string) => join(stateDir, 'service.log');

/** Starts a process that outlives this one and its terminal, and gives its id. */
export function startDetached(stateDir: string, command: string, args: string[], env = process.env): number {
  const isLarge = (statSync(logFile(stateDir), { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG_BYTES;
  const log = openSync(logFile(stateDir), isLarge ? 'w' : 'a');

  const child = spawn(command, args, {
    cwd: join(stateDir, '..'),
    env,
    detached: true,
    stdio: ['ignore', log, log],
  });
  child.on('error', () => undefined).unref();
  closeSync(log);

  if (child.pid === undefined) throw new Error(`${command} could not be started.`);
  return child.pid;
}

export function endOfLog(stateDir: string): string {
  return readFileSync(logFile(stateDir), 'utf8').slice(-1500).trim();
}
