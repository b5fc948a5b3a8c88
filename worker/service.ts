import { utimes } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../lib/base/package-paths.js';
import { signalProcess } from '../lib/base/processes.js';
import { ensureStateDir } from '../lib/storage/runs/state-dir.js';
import { startDetached } from './detach.js';
import { serversOf, startEmbeddedServer, type Server } from './embedded-server.js';
import {
  isProjectProcess,
  readService,
  removeService,
  runningServer,
  serviceFile,
  withServiceLock,
  writeService,
  type Service,
} from './service-file.js';
import { temporalBinary } from './temporal-binary.js';

const STOP_TIMEOUT_MS = 8000;
/** Starting with the heap size that the worker would soon reach cuts its start-up time by a fifth. */
const HEAP_FLAGS = ['--min-semi-space-size=16', '--initial-old-space-size=128'];

export interface ServiceRequest {
  stateDir: string;
  fingerprint: string;
  /** Replace a running worker whose fingerprint differs. Commands that only read leave this unset. */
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
 * Starts a worker unless the project has one, so that it loads while the command plans the run. It stays idle until
 * `ensureService` lists it in the service file, and exits if the command ends first.
 */
export async function startSpareWorker(stateDir: string): Promise<number | undefined> {
  if (isProjectProcess(stateDir, (await readService(stateDir))?.worker)) return undefined;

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
  if (address !== undefined)
    return { address, ui: null, server: isProjectProcess(stateDir, before?.server) ? before.server : null };

  const running = runningServer(stateDir, before);
  if (running) return running;

  // Stop any leftover server first, because it still holds the database.
  await endProcesses(stateDir, serversOf(stateDir), 'SIGTERM');
  const last = before?.ui ? { address: before.address, ui: before.ui } : undefined;
  return startEmbeddedServer(await temporalBinary(onNote), stateDir, last, onNote);
}

/** Makes sure that the project's detached server and worker are running, starting whichever is not. */
export function ensureService(request: ServiceRequest): Promise<Service> {
  const { stateDir, fingerprint, replace, spare } = request;

  return withServiceLock(
    stateDir,
    async () => {
      const before = await readService(stateDir);
      const isUsable =
        isProjectProcess(stateDir, before?.worker) && (!replace || before.fingerprint === fingerprint);

      // A new worker loads while the server starts, and waits for the service file to name it.
      const newWorker = () => (isProjectProcess(stateDir, spare) ? spare : startWorker(stateDir));
      const early = isUsable ? undefined : newWorker();
      if (isUsable) endSpareWorker(stateDir, spare);

      const server = await serverFor(request, before).catch((error: unknown) => {
        if (early) signalProcess(early, 'SIGKILL');
        throw error;
      });
      const isSameServer = before?.address === server.address && before.certificate === server.certificate;
      const worker = early ?? (isSameServer ? before.worker : startWorker(stateDir));

      const isReplaced = worker !== before?.worker;
      if (isReplaced && isProjectProcess(stateDir, before?.worker)) signalProcess(before.worker, 'SIGTERM');

      const service: Service = {
        schema_version: 1,
        ...server,
        worker,
        pids: [
          ...new Set([
            server.server ?? worker,
            worker,
            ...(before?.pids.filter((pid) => isProjectProcess(stateDir, pid)) ?? []),
          ]),
        ],
        fingerprint: isReplaced ? fingerprint : before.fingerprint,
        keep: request.keep ?? (before?.keep === true && !isDead(stateDir, before)),
      };
      await writeService(stateDir, service);
      return service;
    },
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
