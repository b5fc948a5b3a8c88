import { hostname } from 'node:os';
import type { Client } from '@temporalio/client';
import { isRunning } from '../lib/base/processes.js';
import { TASK_QUEUE } from '../lib/domain/matrix.js';

/** A long poll lasts a minute, so a live worker has been seen more recently than this. */
const POLLER_FRESH_MS = 75_000;
/** `TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY`. */
const ACTIVITY_QUEUE: unknown = 2;
type QueueRequest = Parameters<Client['workflowService']['describeTaskQueue']>[0];

const OF_A_PROJECT = '@project';

/** How Temporal names a worker that a command started for its own project. */
export const projectWorkerIdentity = (pid: number) => `${pid}@${hostname()}${OF_A_PROJECT}`;

/** The workers that poll a queue. The server lists dead ones for minutes, so local process ids are checked. */
export async function pollersOf(client: Client, queue = TASK_QUEUE): Promise<string[]> {
  const request = {
    namespace: client.options.namespace,
    taskQueue: { name: queue },
    taskQueueType: ACTIVITY_QUEUE as QueueRequest['taskQueueType'],
  };
  const { pollers } = await client.workflowService.describeTaskQueue(request);

  return pollers.flatMap(({ identity, lastAccessTime }) => {
    const [pid, host] = (identity ?? '').split('@');
    const isFresh = Date.now() - Number(lastAccessTime?.seconds ?? 0) * 1000 < POLLER_FRESH_MS;
    return isFresh && (host !== hostname() || isRunning(Number(pid))) ? (identity ?? '') : [];
  });
}

/** Whether workers that were started by `assay worker` poll the shared queue. Runs are then theirs, on their keys. */
export async function hasPool(client: Client): Promise<boolean> {
  return (await pollersOf(client)).some((identity) => !identity.endsWith(OF_A_PROJECT));
}
