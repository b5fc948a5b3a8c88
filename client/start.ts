import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowExecutionAlreadyStartedError, WorkflowUpdateFailedError } from '@temporalio/client';
import { InputError, messageOf } from '../lib/base/input-error.js';
import { TASK_QUEUE, type RunExecution, type RunLimits } from '../lib/domain/matrix.js';
import { keyVariablesOf, type Plan } from '../lib/domain/plan.js';
import type { RunOptions } from '../lib/domain/run-options.js';
import { executionOf } from '../lib/engine/planner/execution.js';
import { commitRun, type Preflight } from '../lib/engine/planner/preflight.js';
import type { Project } from '../lib/storage/project/project.js';
import type { RunState } from '../lib/storage/runs/run-store.js';
import { usesExternalService } from '../worker/connection.js';
import type { StoredRunInput } from '../workflows/matrix.js';
import { queryProgress } from './follow.js';
import type { Link } from './link.js';
import { endStranded, openWorkflow } from './stranded.js';

const LOOK_EVERY_MS = 500;

/** `woken` and `handed over` mean that the matrix was open already, and `moved` that it was open on other keys. */
export type Start = 'started' | 'moved' | 'woken' | 'handed over';

/**
 * Throws if an agent is not on this command's `PATH`, which the embedded worker shares. No worker would poll that
 * agent's queue, so its cells would wait for ever.
 */
export async function checkAgentsHere({ root }: Project, plan: Plan): Promise<void> {
  if (usesExternalService()) return;

  const { findAgent } = await import('../lib/runtime/agents/agents.js');
  for (const { version, ...config } of Object.values(plan.agents)) await findAgent(config, root, process.env);
}

/** Throws if a run that has work left would go on with this command's keys, and one of them is not set. */
export function checkKeysHere(plan: Plan, status: RunState['status']): void {
  if (usesExternalService() || status === 'running' || status === 'complete') return;

  const missing = keyVariablesOf(plan).find((name) => !process.env[name]);
  if (missing) throw new InputError(`Run ${plan.id} needs ${missing}. Set it, and resume again.`);
}

/** Starts the matrix of a stored plan, on this command's keys. Null when it is already running. */
export async function startMatrix(
  project: Project,
  link: Link,
  execution: RunExecution,
): Promise<Start | null> {
  const { client, queue } = link;
  const wasStranded = await endStranded(project, link, execution.run);

  try {
    await client.workflow.start('matrix', {
      workflowId: execution.run,
      taskQueue: queue ?? TASK_QUEUE,
      args: [{ execution: { ...execution, queue } } satisfies StoredRunInput],
      workflowTaskTimeout: '5 seconds',
      staticSummary: execution.retry ? 'Assay retry' : 'Assay run',
    });
    return wasStranded ? 'moved' : 'started';
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return null;
    throw error;
  }
}

/**
 * Ends the matrix if its key has run out of quota and this command has other keys, and tells whether it did. Cells in
 * flight are paid for, so it waits for them.
 */
async function endIfOutOfQuota(link: Link, plan: Plan): Promise<boolean> {
  const keys = keyVariablesOf(plan);
  const matrix = await openWorkflow(link, plan.id);
  if (!matrix || !link.queue || matrix.queue === link.queue || !keys.every((name) => process.env[name]))
    return false;

  for (;;) {
    const progress = await queryProgress(link, plan.id);
    if (progress?.pausedBy !== 'quota') return false;
    if (progress.running === 0) break;
    await sleep(LOOK_EVERY_MS);
  }

  await matrix.handle.terminate('Resumed with other keys.');
  return true;
}

export interface Resumption extends RunLimits {
  plan: Plan;
  execution: RunExecution;
  /** The cap that the store now has. */
  capUsd: number;
}

/** Starts a run, or wakes it under the given limits if it is already open, and tells which. */
export async function startOrWake(project: Project, link: Link, resumption: Resumption): Promise<Start> {
  const { plan, execution, capUsd, concurrency, maxCells } = resumption;
  const wasOutOfQuota = await endIfOutOfQuota(link, plan);
  const start = await startMatrix(project, link, execution);
  if (start) return wasOutOfQuota ? 'moved' : start;

  const handle = link.client.workflow.getHandle(execution.run);
  try {
    if (concurrency ?? maxCells)
      await handle.executeUpdate('setLimits', { args: [{ concurrency, maxCells }] });
    await handle.executeUpdate('setBudget', { args: [capUsd] });
    await handle.signal('resume');
    return 'woken';
  } catch (error) {
    // It may have closed since.
    const restart = await startMatrix(project, link, execution);
    if (restart) return restart;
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
  const plan = await commitRun(checked);
  const execution = await executionOf(project, plan, options, checked.projection);
  return startOrWake(project, link, { ...options, plan, execution, capUsd: checked.capUsd });
}
