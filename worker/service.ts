import { utimes } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../lib/base/package-paths.js';
import { signalProcess } from '../lib/base/processes.js';
import { ensureStateDir } from '../lib/storage/runs/state-dir.js';
import { startDetached } from './detach.js';
import { serversOf, startEmbeddedServer, type Server } from './embedded-server.js';
import { buildId } from './fingerprint.js';
import {
  hasWorkerFor,
  isProjectProcess,
  livingWorkers,
  readService,
  removeService,
  runningServer,
  serviceFile,
  withServiceLock,
  writeService,
  type ListedWorker,
  type Service,
} from './service-file.js';
import { temporalBinary } from './temporal-binary.js';

const STOP_TIMEOUT_MS = 8000;
/** Starting with the heap size that the worker would soon reach cuts its start-up time by a fifth. */
const HEAP_FLAGS = ['--min-semi-space-size=16', '--initial-old-space-size=128'];

export interface ServiceRequest {
  stateDir: string;
  /** The task queue for this command's keys. */
  queue: string;
  /**
   * Replace a worker of another build, and let this command's worker take the runs that the Temporal CLI starts.
   * Commands that start no run leave this unset.
   */
  replace?: boolean;
  keep?: boolean;
  /** The process id from `startSpareWorker`. That worker is used if one is needed, and killed if not. */
  spare?: number;
  /** An existing Temporal service, for which only a worker is started. */
  address?: string;
  onNote?: (message: string) => void;
}

function startWorker(stateDir: string): number {
  const program = packagePath('dist', 'worker', 'service-main.js');
  return startDetached(stateDir, process.execPath, [...HEAP_FLAGS, program, stateDir, String(process.pid)]);
}

/**
 * Starts a worker unless the project has one for `queue`, so that it loads while the command plans the run. It stays idle until
 * `ensureService` lists it in the service file, and exits if the command ends first.
 */
export async function startSpareWorker(stateDir: string, queue: string): Promise<number | undefined> {
  if (await hasWorkerFor(stateDir, queue)) return undefined;

  await ensureStateDir(stateDir);
  return startWorker(stateDir);
}

export function endSpareWorker(stateDir: string, spare: number | undefined): void {
  if (isProjectProcess(stateDir, spare)) signalProcess(spare, 'SIGKILL');
}

async function serverFor(
  { stateDir, address, onNote }: ServiceRequest,
  before: Service | null,
): Promise<Pick<Service, keyof Server>> {
  const running = runningServer(stateDir, before);
  if (running) return running;

  // A leftover server still holds the database, and one of release 0.1.0 is open to all.
  const isAskedFor = address !== undefined && address === before?.address;
  if (!isAskedFor) await endProcesses(stateDir, serversOf(stateDir), 'SIGTERM');
  if (address !== undefined) return { address, ui: null, server: null };

  const last = before?.ui ? { address: before.address, ui: before.ui } : undefined;
  return startEmbeddedServer(await temporalBinary(onNote), stateDir, last, onNote);
}

/** `assay up` always puts its worker first. So does a command that starts a run, unless `up` keeps the service. */
function listWorkers(own: ListedWorker, living: ListedWorker[], goesFirst: boolean): ListedWorker[] {
  const others = living.filter(({ queue }) => queue !== own.queue);
  const place = living.findIndex(({ queue }) => queue === own.queue);
  if (goesFirst) return [own, ...others];
  return place < 0 ? [...others, own] : living.with(place, own);
}

async function startWhatIsMissing(request: ServiceRequest): Promise<Service> {
  const { stateDir, queue, replace = false, spare, address = null } = request;
  const before = await readService(stateDir);
  const living = livingWorkers(stateDir, before);
  const build = buildId();
  const usable = living.find((worker) => worker.queue === queue && (!replace || worker.build === build));

  // A new worker loads while the server starts, and waits for the service file to name it.
  const newWorker = () => (isProjectProcess(stateDir, spare) ? spare : startWorker(stateDir));
  const early = usable ? undefined : newWorker();
  if (usable) endSpareWorker(stateDir, spare);

  const server = await serverFor(request, before).catch((error: unknown) => {
    if (early) signalProcess(early, 'SIGKILL');
    throw error;
  });
  const isSameServer = server.address === before?.address && server.certificate === before.certificate;
  const connected = living.filter((worker) => worker.address !== null || isSameServer);
  const own =
    usable && connected.includes(usable)
      ? usable
      : { pid: early ?? startWorker(stateDir), queue, build, address };

  const isKept = before?.keep === true && !isDead(stateDir, before);
  const workers = listWorkers(own, connected, replace && (request.keep === true || !isKept));
  for (const pid of new Set([before?.worker, ...living.map((worker) => worker.pid)])) {
    const isReplaced = !workers.some((worker) => worker.pid === pid);
    if (isReplaced && isProjectProcess(stateDir, pid)) signalProcess(pid, 'SIGTERM');
  }

  const earlier = before?.pids.filter((pid) => isProjectProcess(stateDir, pid)) ?? [];
  const service: Service = {
    schema_version: 1,
    ...server,
    worker: own.pid,
    workers,
    pids: [...new Set([server.server ?? own.pid, own.pid, ...earlier])],
    fingerprint: own.build,
    keep: request.keep ?? isKept,
  };
  await writeService(stateDir, service);
  return service;
}

/**
 * Makes sure that the project's detached server is running, and a worker with this command's keys. Workers with other
 * keys are left to their own runs.
 */
export function ensureService(request: ServiceRequest): Promise<Service> {
  return withServiceLock(
    request.stateDir,
    () => startWhatIsMissing(request),
    () => request.onNote?.('Waiting for another command, which is starting or stopping the service.'),
  );
}

function isDead(stateDir: string, { pids }: Service): boolean {
  return !pids.some((pid) => isProjectProcess(stateDir, pid));
}

/** Updates the service file's modification time, which postpones the idle shutdown. */
export async function touchService(stateDir: string): Promise<void> {
  await utimes(serviceFile(stateDir), new Date(), new Date()).catch(() => undefined);
}

export async function endProcesses(stateDir: string, pids: number[], signal: NodeJS.Signals): Promise<void> {
  const living = () => pids.filter((pid) => isProjectProcess(stateDir, pid));
  for (const pid of living()) signalProcess(pid, signal);
  // A frozen process acts on no signal until it is continued.
  for (const pid of living()) signalProcess(pid, 'SIGCONT');

  const deadline = Date.now() + STOP_TIMEOUT_MS;
  while (living().length > 0) {
    if (Date.now() > deadline) for (const pid of living()) signalProcess(pid, 'SIGKILL');
    await sleep(20);
  }
}

/** Ends a server whose command died before it could write the service file. */
export function endOrphanedServer(stateDir: string): Promise<void> {
  return withServiceLock(stateDir, async () => {
    if (!(await readService(stateDir))) await endProcesses(stateDir, serversOf(stateDir), 'SIGTERM');
  });
}

/** Stops the workers, then the server. False when nothing was running. */
export function stopService(stateDir: string): Promise<boolean> {
  return withServiceLock(stateDir, async () => {
    const service = await readService(stateDir);
    const workers =
      service?.pids.filter((pid) => pid !== service.server && isProjectProcess(stateDir, pid)) ?? [];
    const servers = serversOf(stateDir);

    await removeService(stateDir);
    await endProcesses(stateDir, workers, 'SIGINT');
    await endProcesses(stateDir, servers, 'SIGTERM');
    return workers.length + servers.length > 0;
  });
}
