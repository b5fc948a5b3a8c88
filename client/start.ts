import { WorkflowExecutionAlreadyStartedError, WorkflowUpdateFailedError } from '@temporalio/client';
import { InputError, messageOf } from '../lib/base/input-error.js';
import { TASK_QUEUE, type RunExecution } from '../lib/domain/matrix.js';
import type { Plan } from '../lib/domain/plan.js';
import type { RunOptions } from '../lib/domain/run-options.js';
import { executionOf } from '../lib/engine/planner/execution.js';
import { commitRun, type Preflight } from '../lib/engine/planner/preflight.js';
import type { Project } from '../lib/storage/project/project.js';
import { usesExternalService } from '../worker/connection.js';
import type { StoredRunInput } from '../workflows/matrix.js';
import type { Link } from './link.js';

/** `woken` and `handed over` both mean that the matrix was open already. */
export type Start = 'started' | 'woken' | 'handed over';

/**
 * Throws if an agent is not on this command's `PATH`, which the embedded worker shares. No worker would poll that
 * agent's queue, so its cells would wait for ever.
 */
export async function checkAgentsHere({ root }: Project, plan: Plan): Promise<void> {
  if (usesExternalService()) return;

  const { findAgent } = await import('../lib/runtime/agents/agents.js');
  for (const { version, ...config } of Object.values(plan.agents)) await findAgent(config, root, process.env);
}

/** Starts the matrix of a stored plan. False when it is already running. */
export async function startMatrix({ client }: Link, execution: RunExecution): Promise<boolean> {
  try {
    await client.workflow.start('matrix', {
      workflowId: execution.run,
      taskQueue: TASK_QUEUE,
      args: [{ execution } satisfies StoredRunInput],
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
export async function startOrWake(link: Link, execution: RunExecution, capUsd: number): Promise<Start> {
  if (await startMatrix(link, execution)) return 'started';

  const handle = link.client.workflow.getHandle(execution.run);
  try {
    await handle.executeUpdate('setBudget', { args: [capUsd] });
    await handle.signal('resume');
    return 'woken';
  } catch (error) {
    // It may have closed since.
    if (await startMatrix(link, execution)) return 'started';
    throw error instanceof WorkflowUpdateFailedError ? new InputError(messageOf(error.cause)) : error;
  }
}

/** Stores a run that has passed preflight, and starts it. */
export async function commitAndStart(
  project: Project,
  link: Link,
  checked: Preflight,
  options: RunOptions,
): Promise<Start> {
  const execution = await executionOf(project, await commitRun(checked), options, checked.projection);
  return startOrWake(link, execution, checked.capUsd);
}
