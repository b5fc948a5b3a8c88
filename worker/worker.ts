import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { cellActivities } from '../activities/cell.js';
import { Host } from '../activities/host.js';
import { matrixActivities } from '../activities/matrix.js';
import { sweepScratchFolders } from '../lib/base/folders.js';
import { packagePath } from '../lib/base/package-paths.js';
import { agentQueue, TASK_QUEUE } from '../lib/domain/matrix.js';
import { MAX_CONCURRENCY } from '../lib/domain/run-options.js';
import { installedKinds } from '../lib/runtime/agents/agents.js';
import { unreachable } from './connection-failure.js';
import { ensureSearchAttributes } from './search-attributes.js';
import type { Target } from './target.js';

export interface WorkerSettings {
  root: string;
  target: Target;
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

/** Polls the `assay` queue, and one more queue for each kind of agent that is installed here. */
export async function startWorker(settings: WorkerSettings): Promise<RunningWorker> {
  const { root, target, concurrency = MAX_CONCURRENCY } = settings;
  installRuntime(settings);
  void sweepScratchFolders().catch(() => undefined);

  const connection = await NativeConnection.connect(target.options).catch((error: unknown) => {
    throw unreachable(target, error);
  });
  const client = new Client({ namespace: target.namespace, connection });
  // Search attributes are registered on the next tick, while the workflow thread is loading.
  const host = new Host(
    root,
    client,
    nextTurn().then(() => ensureSearchAttributes(client)),
  );
  setMaxListeners(0, host.stopping.signal);

  const common = {
    connection,
    namespace: target.namespace,
    activities: { ...matrixActivities(host), ...cellActivities(host) },
    maxHeartbeatThrottleInterval: '1 second',
    shutdownGraceTime: '7 days',
  } satisfies Partial<WorkerOptions>;

  const agentQueues = installedKinds(process.env).map((kind) => agentQueue({ kind }));
  const workers = await Promise.all([
    Worker.create({
      ...common,
      taskQueue: TASK_QUEUE,
      workflowBundle: { codePath: packagePath('dist', 'workflow-bundle.js') },
      maxConcurrentActivityTaskExecutions: 2 * MAX_CONCURRENCY,
      maxConcurrentLocalActivityExecutions: MAX_CONCURRENCY,
      maxCachedWorkflows: 2 * MAX_CONCURRENCY,
      stickyQueueScheduleToStartTimeout: '2 seconds',
    }),
    ...agentQueues.map((taskQueue) =>
      Worker.create({
        ...common,
        taskQueue,
        maxConcurrentActivityTaskExecutions: concurrency,
        maxConcurrentActivityTaskPolls: 2,
      }),
    ),
  ]);

  const drain = () => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };

  async function runAll(): Promise<void> {
    try {
      await Promise.all(workers.map((worker) => worker.run()));
    } finally {
      await host.stopBackends();
      // An open native connection keeps the process alive.
      await connection.close().catch(() => undefined);
    }
  }

  return {
    host,
    queues: [TASK_QUEUE, ...agentQueues],
    stopped: runAll(),
    drain,
    stop() {
      drain();
      host.stopping.abort();
    },
  };
}
