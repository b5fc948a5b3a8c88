import { Worker, type WorkerOptions } from '@temporalio/worker';
import { packagePath } from '../lib/base/package-paths.js';
import { agentQueue, MAX_CONCURRENCY } from '../lib/domain/matrix.js';
import { installedKinds } from '../lib/runtime/agents/agents.js';

export interface Polling {
  queues: string[];
  /** Resolves once it has been drained and its work is done. */
  stopped: Promise<unknown>;
  /** Takes no new work. */
  drain: () => void;
}

/** Polls `queue`, and one more queue for each kind of agent that is installed here. */
export async function poll(
  queue: string,
  common: Omit<WorkerOptions, 'taskQueue'>,
  attemptsAtOnce: number,
): Promise<Polling> {
  const agentQueues = installedKinds(process.env).map((kind) => agentQueue({ kind }, queue));
  const workers = await Promise.all([
    Worker.create({
      ...common,
      taskQueue: queue,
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
        maxConcurrentActivityTaskExecutions: attemptsAtOnce,
        maxConcurrentActivityTaskPolls: 2,
      }),
    ),
  ]);

  return {
    queues: [queue, ...agentQueues],
    stopped: Promise.all(workers.map((worker) => worker.run())),
    drain() {
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
    },
  };
}
