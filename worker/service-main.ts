/** A detached worker of a project. It ends when nothing has used it for a while, and the last one ends the server. */
import { existsSync } from 'node:fs';
import { stat, utimes } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { known } from '../lib/base/lists.js';
import { isRunning } from '../lib/base/processes.js';
import { configuredTarget, localTarget } from './connection.js';
import { serversOf } from './embedded-server.js';
import { isIdle } from './idle.js';
import {
  livingWorkers,
  readService,
  removeService,
  serviceFile,
  withServiceLock,
  writeService,
  type ListedWorker,
  type Service,
} from './service-file.js';
import { endOrphanedServer, endProcesses } from './service.js';
import { startWorker, type RunningWorker } from './worker.js';

const LOOK_EVERY_MS = 250;
/** Polling the shared queue takes a second workflow thread, which would slow the start of the command's own run. */
const SHARE_AFTER_SECONDS = 4;
/** For this long the worker is not idle while the command that started it lives, since that has yet to start its run. */
const COMMAND_START_SECONDS = 60;

const [stateDir = '', command] = process.argv.slice(2);

/**
 * Waits until the command that started this process lists it in the service file, which it does once the server is up.
 * Exits if that command ends first.
 */
async function waitUntilListed(): Promise<{ service: Service; listed: ListedWorker }> {
  for (;;) {
    const isCommandRunning = isRunning(Number(command));
    const service = await readService(stateDir);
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

async function retireIfIdle(worker: RunningWorker, started: Service): Promise<void> {
  if (!existsSync(stateDir)) return retire(worker, started);

  await withServiceLock(stateDir, async () => {
    const service = await readService(stateDir);
    if (!(await isIdle(stateDir, worker.host))) return;

    const others = livingWorkers(stateDir, service).filter(({ pid }) => pid !== process.pid);
    if (service && others[0]) {
      // The file's time is that of the last use, which the others' own idleness is counted from.
      const { atime, mtime } = await stat(serviceFile(stateDir));
      await writeService(stateDir, { ...service, worker: others[0].pid, workers: others });
      await utimes(serviceFile(stateDir), atime, mtime);
      await retire(worker);
    }

    await removeService(stateDir);
    await retire(worker, service ?? started);
  });
}

async function takesSharedQueue({ address }: ListedWorker): Promise<boolean> {
  const service = await readService(stateDir);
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
  await worker.pollShared(await takesSharedQueue(listed));
  await sleep(LOOK_EVERY_MS);

  const isCommandStarting = process.uptime() < COMMAND_START_SECONDS && isRunning(Number(command));
  if (!isCommandStarting && (await isIdle(stateDir, worker.host))) await retireIfIdle(worker, service);
}
