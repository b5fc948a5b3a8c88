import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, type WorkerOptions } from '@temporalio/worker';
import { cellActivities } from '../activities/cell.js';
import { Host } from '../activities/host.js';
import { matrixActivities } from '../activities/matrix.js';
import { sweepScratchFolders } from '../lib/base/folders.js';
import { MAX_CONCURRENCY, TASK_QUEUE } from '../lib/domain/matrix.js';
import { unreachable } from './connection-failure.js';
import { hasPool, projectWorkerIdentity } from './pollers.js';
import { poll, type Polling } from './polling.js';
import { ensureSearchAttributes } from './search-attributes.js';
import type { Target } from './target.js';

export interface WorkerSettings {
  root: string;
  target: Target;
  /** The shared queue by default. */
  queue?: string;
  /** Set when a command started it for its own project: the kind of Temporal service that it works for. */
  startedFor?: 'embedded' | 'existing';
  /** How many attempts of each kind of agent may run here at a time. */
  concurrency?: number;
  /** Where to serve Prometheus metrics, as `host:port`. */
  metrics?: string;
}

export interface RunningWorker {
  host: Host;
  queues: string[];
  /** Resolves once it has stopped. */
  stopped: Promise<void>;
  /** Starts or stops polling the shared queue beside its own. */
  pollShared: (isWanted: boolean) => Promise<void>;
  /** Takes no new work, and stops when what it has is done. */
  drain: () => void;
  /** Like `drain`, but also aborts running attempts. Their spend is settled, and they run again elsewhere or later. */
  stop: () => void;
}

function installRuntime({ metrics }: WorkerSettings): void {
  Runtime.install({
    logger: new DefaultLogger('ERROR'),
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} },
      metrics: metrics ? { prometheus: { bindAddress: metrics } } : undefined,
    },
  });
}

export async function startWorker(settings: WorkerSettings): Promise<RunningWorker> {
  const { root, target, queue = TASK_QUEUE, startedFor, concurrency = MAX_CONCURRENCY } = settings;
  installRuntime(settings);
  void sweepScratchFolders().catch(() => undefined);

  const connection = await NativeConnection.connect(target.options).catch((error: unknown) => {
    throw unreachable(target, error);
  });
  const client = new Client({ namespace: target.namespace, connection });
  const isPooled = async () => !startedFor || (startedFor === 'existing' && (await hasPool(client)));
  // Search attributes are registered on the next tick, while the workflow thread is loading.
  const host = new Host(
    root,
    client,
    nextTurn().then(() => ensureSearchAttributes(client)),
    async () => ((await isPooled()) ? undefined : queue),
    startedFor === 'existing',
  );
  setMaxListeners(0, host.stopping.signal);

  const common = {
    connection,
    namespace: target.namespace,
    ...(startedFor && { identity: projectWorkerIdentity(process.pid) }),
    activities: { ...matrixActivities(host), ...cellActivities(host) },
    maxHeartbeatThrottleInterval: '1 second',
    shutdownGraceTime: '7 days',
  } satisfies Partial<WorkerOptions>;

  const own = await poll(queue, common, concurrency);
  let shared: Promise<Polling> | undefined;
  let isDraining = false;

  async function pollShared(isWanted: boolean): Promise<void> {
    if (!isWanted || isDraining) return (await shared)?.drain();
    if (shared) return;

    // The SDK refuses a second poller of one queue, so another starts only once this one has stopped.
    shared = poll(TASK_QUEUE, common, concurrency);
    void (await shared).stopped.then(() => (shared = undefined));
  }

  function drain(): void {
    isDraining = true;
    own.drain();
    void pollShared(false);
  }

  async function runAll(): Promise<void> {
    try {
      await own.stopped;
      const sharedPolling = await shared;
      await sharedPolling?.stopped;
    } finally {
      await host.stopBackends();
      // An open native connection keeps the process alive.
      await connection.close().catch(() => undefined);
    }
  }

  return {
    host,
    queues: own.queues,
    stopped: runAll(),
    pollShared,
    drain,
    stop() {
      drain();
      host.stopping.abort();
    },
  };
}
