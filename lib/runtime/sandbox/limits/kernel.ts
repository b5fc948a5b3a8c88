import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, sumBy } from 'es-toolkit';
import type { Limits } from '../../../domain/environment.js';

export const MEGABYTE = 1024 * 1024;

/** What the kernel allows beyond a limit, for Assay's own processes in the sandbox. */
const OWN_MEMORY_MB = 64;
const OWN_THREADS = 16;

/** The limits to give the kernel. `watchLimits` only polls, so these keep a sudden burst from harming other commands. */
export function kernelLimits({ memoryMb, processes }: Limits): { bytes?: number; threads?: number } {
  return {
    bytes: memoryMb && (memoryMb + OWN_MEMORY_MB) * MEGABYTE,
    threads: processes && processes + OWN_THREADS,
  };
}

function counter(folder: string, file: string, name: string): number {
  const text = attempt(() => readFileSync(join(folder, file), 'utf8'))[1] ?? '';
  return Number(new RegExp(`^${name} (\\d+)$`, 'm').exec(text)?.[1] ?? 0);
}

/** How often the kernel has refused these control groups memory or a process, in either version of cgroups. */
export function refusalsIn(cgroups: string[]): { memory: number; processes: number } {
  return {
    memory: sumBy(
      cgroups,
      (folder) => counter(folder, 'memory.events', 'oom') + counter(folder, 'memory.oom_control', 'oom_kill'),
    ),
    processes: sumBy(cgroups, (folder) => counter(folder, 'pids.events', 'max')),
  };
}
