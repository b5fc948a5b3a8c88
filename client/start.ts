import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { TASK_QUEUE, type Execution } from '../lib/plan/matrix.js';
import type { Stored } from '../workflows/matrix.js';
import type { Link } from './link.js';

export type Start = 'started' | 'open';

/** Starts the matrix of a stored plan. False when it is already running. */
export async function startMatrix({ client }: Link, execution: Execution): Promise<boolean> {
  try {
    await client.workflow.start('matrix', {
      workflowId: execution.run,
      taskQueue: TASK_QUEUE,
      args: [{ execution } satisfies Stored],
      workflowTaskTimeout: '5 seconds',
      staticSummary: execution.retry ? 'Assay retry' : 'Assay run',
    });
    return true;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
    throw error;
  }
}

/** Starts a run, or wakes it if it is already open, and tells which. `capUsd` is the cap that the store now has. */
export async function startOrWake(link: Link, execution: Execution, capUsd: number): Promise<Start> {
  if (await startMatrix(link, execution)) return 'started';

  const handle = link.client.workflow.getHandle(execution.run);
  try {
    await handle.executeUpdate('setBudget', { args: [capUsd] });
    await handle.signal('resume');
    return 'open';
  } catch (error) {
    // It may have closed since.
    if (await startMatrix(link, execution)) return 'started';
    throw error;
  }
}
