import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { constants } from 'node:os';

/** Marks the processes of a sandbox without namespaces. Even one that leaves its process group inherits it. */
export const SANDBOX_MARK = 'ASSAY_SANDBOX';

/** A shell's exit codes for a command that is not executable, and for one that is not found. */
export const NOT_STARTED_EXIT_CODES: readonly number[] = [126, 127];

/** A file of a process under `/proc`; empty when it cannot be read. */
export function readProc(pid: number | string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** The number of this process's PID namespace, or 0 if unknown. A process id is valid only in its own namespace. */
export function processNamespace(): string {
  try {
    return readlinkSync('/proc/self/ns/pid').replace(/\D/g, '');
  } catch {
    return '0';
  }
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return false;
  }
  // A zombie counts as ended, because a container may have no init process to reap it.
  return !/\) Z /.test(readProc(pid, 'stat'));
}

/** A child's ending as a shell reports it: its exit code, or 128 plus the number of the signal that ended it. */
export function shellExitCode(exitCode: number | null, signal: NodeJS.Signals | null): number {
  return exitCode ?? 128 + constants.signals[signal ?? 'SIGKILL'];
}

/** Signals a process, or a group when `pid` is negative, unless it has gone. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has already ended.
  }
}

/** The processes whose environment holds `entry`, given as `NAME=value`. */
export function processesWith(entry: string): number[] {
  if (process.platform === 'linux') {
    const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return pids.filter((pid) => readProc(pid, 'environ').split('\0').includes(entry)).map(Number);
  }

  const lines = execFileSync('ps', ['-AEww', '-o', 'pid=,command='], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  return lines
    .split('\n')
    .filter((line) => line.includes(entry))
    .map((line) => Number.parseInt(line, 10));
}
