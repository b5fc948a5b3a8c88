/** A detached worker of a project. It ends when nothing has used it for a while, and the last one ends the server. */
import { existsSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { known } from '../lib/base/lists.js';
import { isRunning } from '../lib/base/processes.js';
import { configuredTarget, localTarget } from './connection.js';
import { serversOf } from './embedded-server.js';
import {
  livingWorkers,
  removeService,
  serviceFile,
  serviceReader,
  withServiceLock,
  writeService,
  type ListedWorker,
  type Service,
  type ServiceState,
} from './service-file.js';
import { endOrphanedServer, endProcesses } from './service.js';
import { startWorker, type RunningWorker } from './worker.js';

const LOOK_EVERY_MS = 250;
const DEFAULT_IDLE_SECONDS = 300;
/** Polling the shared queue takes a second workflow thread, which would slow the start of the command's own run. */
const SHARE_AFTER_SECONDS = 4;
/** For this long the worker is not idle while the command that started it lives, since that has yet to start its run. */
const COMMAND_START_SECONDS = 60;

const [stateDir = '', command] = process.argv.slice(2);
const readState = serviceReader(stateDir);
const idleMs = 1000 * (Number(process.env.ASSAY_IDLE_SECONDS) || DEFAULT_IDLE_SECONDS);

/**
 * Waits until the command that started this process lists it in the service file, which it does once the server is up.
 * Exits if that command ends first.
 */
async function waitUntilListed(): Promise<{ service: Service; listed: ListedWorker }> {
  for (;;) {
    const isCommandRunning = isRunning(Number(command));
    const { service } = await readState();
    const listed = service?.workers.find(({ pid }) => pid === process.pid);
    if (service && listed) return { service, listed };
    // It has been replaced already.
    if (service?.pids.includes(process.pid)) process.exit(0);
    if (!isCommandRunning) break;
    await sleep(20);
  }

  if (existsSync(stateDir) && serversOf(stateDir).length > 0) await endOrphanedServer(stateDir);
  process.exit(1);
}

/** Exits, and ends the server of `ending` first. */
async function retire(worker: RunningWorker, ending?: Service): Promise<never> {
  await worker.host.stopBackends();
  await endProcesses(stateDir, known([ending?.server, ending?.front]), 'SIGTERM');
  process.exit(0);
}

/** Whether nothing has used the service for a while. A paused run is idle too: the server keeps it on disk. */
function isIdle({ host: { load } }: RunningWorker, { service, usedAt }: ServiceState): boolean {
  if (!service && !existsSync(stateDir)) return true;
  return !service?.keep && load.active === 0 && Date.now() - Math.max(load.lastEnded, usedAt) >= idleMs;
}

async function retireIfIdle(worker: RunningWorker, started: Service): Promise<void> {
  if (!existsSync(stateDir)) return retire(worker, started);

  await withServiceLock(stateDir, async () => {
    const state = await readState();
    if (!isIdle(worker, state)) return;

    const { service, usedAt } = state;
    const others = livingWorkers(stateDir, service).filter(({ pid }) => pid !== process.pid);
    if (service && others[0]) {
      // The file's time is that of the last use, which the others' own idleness is counted from.
      await writeService(stateDir, { ...service, worker: others[0].pid, workers: others });
      await utimes(serviceFile(stateDir), new Date(), new Date(usedAt));
      await retire(worker);
    }

    await removeService(stateDir);
    await retire(worker, service ?? started);
  });
}

function takesSharedQueue({ address }: ListedWorker, { service }: ServiceState): boolean {
  const first = service?.workers.find((worker) => worker.address === address && isRunning(worker.pid));
  return first?.pid === process.pid && (service?.keep === true || process.uptime() > SHARE_AFTER_SECONDS);
}

const { service, listed } = await waitUntilListed();
const worker = await startWorker({
  root: dirname(stateDir),
  target: listed.address === null ? localTarget(service) : await configuredTarget(),
  queue: listed.queue,
  startedFor: listed.address === null ? 'embedded' : 'existing',
});

process.on('SIGTERM', worker.drain).on('SIGINT', worker.stop);
void worker.stopped.then(() => process.exit(0));

for (;;) {
  const state = await readState();
  const isCommandStarting = process.uptime() < COMMAND_START_SECONDS && isRunning(Number(command));
  if (!isCommandStarting && isIdle(worker, state)) await retireIfIdle(worker, service);

  await worker.pollShared(takesSharedQueue(listed, state));
  await sleep(LOOK_EVERY_MS);
}
