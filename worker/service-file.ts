import { execFileSync } from 'node:child_process';
import { readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { withLock } from '../lib/base/lock.js';
import { isRunning, readProc } from '../lib/base/processes.js';
import { ensureStateDir } from '../lib/storage/runs/state-dir.js';
import { writeAtomically } from '../lib/storage/store/folder-store.js';
import type { Server } from './embedded-server.js';

const workerSchema = z.object({
  pid: z.number(),
  /** The task queue of the runs that have this worker's keys. */
  queue: z.string(),
  build: z.string(),
  /** The existing Temporal service that it works for. Null for the embedded one. */
  address: z.string().nullable(),
});
export type ListedWorker = z.infer<typeof workerSchema>;

const serviceSchema = z.object({
  schema_version: z.literal(1),
  address: z.string(),
  /** Null, like `server`, when the worker serves an existing Temporal service. */
  ui: z.string().nullable(),
  server: z.number().nullable(),
  /** The embedded server's front, and the certificate that it shows. A server of release 0.1.0 has neither. */
  front: z.number().optional(),
  certificate: z.string().optional(),
  /** The latest command's worker. */
  worker: z.number(),
  /** One for each set of keys. The first that lives, of each Temporal service, polls the shared queue too. */
  workers: z.array(workerSchema).default([]),
  /** The server, the workers, and replaced workers that are still finishing their attempts. */
  pids: z.array(z.number()),
  /** The build of `worker`. Release 0.1.0 cannot read the file without it. */
  fingerprint: z.string(),
  /** `assay up` asked it not to end when idle. */
  keep: z.boolean(),
});
export type Service = z.infer<typeof serviceSchema>;

export const serviceFile = (stateDir: string) => join(stateDir, 'service.json');

export async function readService(stateDir: string): Promise<Service | null> {
  try {
    return serviceSchema.parse(JSON.parse(await readFile(serviceFile(stateDir), 'utf8')));
  } catch {
    return null;
  }
}

export interface ServiceState {
  service: Service | null;
  /** When a command last used the service, which is the file's modification time. 0 when there is no file. */
  usedAt: number;
}

/** For a process that looks often: gives a function that reads the file again only when it has changed. */
export function serviceReader(stateDir: string): () => Promise<ServiceState> {
  let service: Service | null = null;
  let readVersion = '';

  return async () => {
    const stats = await stat(serviceFile(stateDir)).catch(() => null);
    if (!stats) return { service: null, usedAt: 0 };

    const version = [stats.ino, stats.size, stats.ctimeMs].join();
    if (service === null || version !== readVersion) service = await readService(stateDir);
    readVersion = version;
    return { service, usedAt: stats.mtimeMs };
  };
}

export function writeService(stateDir: string, service: Service): Promise<void> {
  return writeAtomically(serviceFile(stateDir), JSON.stringify(service, null, 2));
}

export function removeService(stateDir: string): Promise<void> {
  return rm(serviceFile(stateDir), { force: true });
}

/** Lets one process at a time start or stop a project's service. */
export async function withServiceLock<T>(
  stateDir: string,
  work: () => Promise<T>,
  onWait?: () => void,
): Promise<T> {
  await ensureStateDir(stateDir);
  return withLock(serviceFile(stateDir), work, { staleMs: 4000, onWait });
}

function commandLine(pid: number): string {
  if (process.platform === 'linux') return readProc(pid, 'cmdline');

  try {
    return execFileSync('ps', ['-ww', '-o', 'command=', '-p', String(pid)], { encoding: 'utf8' });
  } catch {
    return '';
  }
}

/** Whether `pid` is still this project's process. After a restart the number may belong to anything. */
export function isProjectProcess(stateDir: string, pid: number | null | undefined): pid is number {
  return typeof pid === 'number' && isRunning(pid) && commandLine(pid).includes(stateDir);
}

/** The embedded server that the service file lists, if both it and its front are running. */
export function runningServer(stateDir: string, service: Service | null): Server | undefined {
  if (!service?.ui || !service.certificate) return undefined;

  const { server, front, address, ui, certificate } = service;
  const isWhole = isProjectProcess(stateDir, server) && isProjectProcess(stateDir, front);
  return isWhole ? { server, front, address, ui, certificate } : undefined;
}

export function livingWorkers(stateDir: string, service: Service | null): ListedWorker[] {
  return service?.workers.filter(({ pid }) => isProjectProcess(stateDir, pid)) ?? [];
}

/** Whether one of the project's own workers has been started for this task queue. */
export async function hasWorkerFor(stateDir: string, queue: string): Promise<boolean> {
  return livingWorkers(stateDir, await readService(stateDir)).some((worker) => worker.queue === queue);
}
