import { randomUUID } from 'node:crypto';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { packagePath } from '../../lib/base/package-paths.js';
import { connect, localTarget } from '../../worker/connection.js';
import { secondsFor } from '../figure.js';

type TimeBare = (cells: number, atATime: number) => Promise<number>;

/** Runs `use` with a warm worker whose children do nothing but six empty activities, on the server at `address`. */
export async function withBareWorker<T>(
  address: string,
  use: (timeBare: TimeBare) => Promise<T>,
): Promise<T> {
  Runtime.install({ logger: new DefaultLogger('ERROR'), shutdownSignals: [] });
  const taskQueue = 'bare';
  const client = await connect(localTarget(address));
  const connection = await NativeConnection.connect({ address });

  const worker = await Worker.create({
    connection,
    taskQueue,
    workflowsPath: packagePath('bench', 'bare', 'workflows.ts'),
    activities: { nothing: () => Promise.resolve() },
  });
  const timeBare: TimeBare = (...args) =>
    secondsFor(() => client.workflow.execute('bareMatrix', { taskQueue, workflowId: randomUUID(), args }));

  try {
    return await worker.runUntil(() => timeBare(16, 8).then(() => use(timeBare)));
  } finally {
    await Promise.all([connection.close(), client.connection.close()]);
  }
}
