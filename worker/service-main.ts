/** The detached worker of a project. It ends, with the embedded server, when nothing has used them for a while. */
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from '../lib/base/processes.js';
import { configuredTarget, localTarget } from './connection.js';
import { serversOf } from './embedded-server.js';
import { isIdle } from './idle.js';
import { readService, removeService, withServiceLock, type Service } from './service-file.js';
import { endOrphanedServer, endProcesses } from './service.js';
import { startWorker, type RunningWorker } from './worker.js';

const LOOK_EVERY_MS = 1000;

const [stateDir = '', command] = process.argv.slice(2);

/**
 * Waits until the command that started this process lists it in the service file, which it does once the server is up.
 * Exits if that command ends first.
 */
async function waitUntilListed(): Promise<Service> {
  for (;;) {
    const isCommandRunning = isRunning(Number(command));
    const service = await readService(stateDir);
    if (service?.pids.includes(process.pid)) return service;
    if (!isCommandRunning) break;
    await sleep(20);
  }

  if (existsSync(stateDir) && serversOf(stateDir).length > 0) await endOrphanedServer(stateDir);
  process.exit(1);
}

async function retire(worker: RunningWorker, { server, front }: Service): Promise<never> {
  await worker.host.stopBackends();
  if (server !== null) await endProcesses(stateDir, [server, front ?? server], 'SIGTERM');
  process.exit(0);
}

async function retireIfIdle(worker: RunningWorker, started: Service): Promise<void> {
  if (!existsSync(stateDir)) return retire(worker, started);

  await withServiceLock(stateDir, async () => {
    const service = await readService(stateDir);
    if (!(await isIdle(stateDir, worker.host))) return;

    // A worker that has been replaced leaves the server to its successor.
    if (service && service.worker !== process.pid) process.exit(0);
    await removeService(stateDir);
    await retire(worker, service ?? started);
  });
}

const service = await waitUntilListed();
const target = service.ui === null ? await configuredTarget() : localTarget(service);
const worker = await startWorker({ root: dirname(stateDir), target });

process.on('SIGTERM', worker.drain).on('SIGINT', worker.stop);
void worker.stopped.then(() => process.exit(0));

for (;;) {
  await sleep(LOOK_EVERY_MS);
  if (await isIdle(stateDir, worker.host)) await retireIfIdle(worker, service);
}
