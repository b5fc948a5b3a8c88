import {
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { CellActivities } from '../activities/cell.js';
import type { Steps } from '../lib/cell/rows.js';
import type { CellRef, CellSummary } from '../lib/plan/matrix.js';
import { classOf } from '../lib/store/outcome.js';
import { ACTIVITY_POLICY, rootCause } from './policy.js';
import { attributes } from './display.js';

function activity(summary: string, taskQueue?: string) {
  return proxyActivities<CellActivities>({ ...ACTIVITY_POLICY, summary, taskQueue });
}

/** A reset starts a new run of the same execution. */
function isReset(): boolean {
  const { runId, firstExecutionRunId } = workflowInfo();
  return runId !== firstExecutionRunId;
}

async function runSteps(ref: CellRef, steps: Steps): Promise<void> {
  const { queue, hasFloor } = await activity('Check the plan and the ledger').preflight(ref);
  await activity('Store the snapshot and its indexes').sandbox(ref);
  steps.floor = await activity("Find the group's token floor", hasFloor ? undefined : queue).baseline(ref);
  steps.attempt = await activity('Run the agent', queue).invokeAgent(ref, ref.retry === true || isReset());
  steps.grade = await activity('Grade the attempt').grade(ref, steps.attempt);
}

function faultOf(error: unknown, steps: Steps): Steps['fault'] {
  const cause = rootCause(error);
  const { message } = cause;

  if (cause instanceof ApplicationFailure && cause.type === 'CapReached')
    return { outcome: 'halted', message };
  return { outcome: steps.attempt === undefined ? 'spawn_error' : 'grader_error', message };
}

function ledger(ref: CellRef, steps: Steps | null): Promise<CellSummary | null> {
  return CancellationScope.nonCancellable(() => activity('Write the row').ledger(ref, steps));
}

/** One item × arm × agent × model × repetition. It writes its own row, since its parent never hears of a reset. */
export async function cell(ref: CellRef): Promise<CellSummary | null> {
  const steps: Steps = {};

  try {
    await runSteps(ref, steps);
  } catch (error) {
    if (isCancellation(error)) {
      await ledger(ref, null);
      throw error;
    }
    steps.fault = faultOf(error, steps);
  }

  const summary = await ledger(ref, steps);
  if (summary && ref.searchable) upsertSearchAttributes(attributes({ AssayOutcome: summary.outcome }));
  if (!summary || classOf(summary.outcome) === 'answered') return summary;

  // Failing makes the cell red in the UI, where it can be reset.
  const failure = ApplicationFailure.nonRetryable(
    `${summary.outcome}: ${summary.error ?? ''}`,
    summary.outcome,
    summary,
  );
  failure.stack = '';
  throw failure;
}
