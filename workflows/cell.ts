import {
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  patched,
  proxyActivities,
  proxyLocalActivities,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { CellActivities } from '../activities/cell.js';
import type { CellSteps } from '../lib/domain/cell-steps.js';
import type { CellRef, CellSummary } from '../lib/domain/matrix.js';
import { classOf } from '../lib/domain/outcome.js';
import { attributes } from './display.js';
import { ACTIVITY_POLICY, rootCause } from './policy.js';

/**
 * Where a step runs. `quick` is a look-up or a small write, and may be a local activity. `long` goes to any worker, and
 * `taskQueue` to a worker that has the agent.
 */
type Placement = 'quick' | 'long' | { taskQueue: string };

const SUMMARIES: Record<keyof CellActivities, string> = {
  preflight: 'Check the plan and the ledger',
  sandbox: 'Store the snapshot and its indexes',
  baseline: "Find the group's token baseline",
  invokeAgent: 'Run the agent',
  grade: 'Grade the attempt',
  ledger: 'Write the row',
};

/**
 * A local activity saves two round trips to the server, but it cannot heartbeat and the UI shows it only once it has
 * ended. So a step is local only when it is quick and the run is large enough for the saving to matter.
 */
function step<Name extends keyof CellActivities>(ref: CellRef, name: Name, placement: Placement) {
  const { heartbeatTimeout, ...options } = { ...ACTIVITY_POLICY, summary: SUMMARIES[name] };
  // `patched` keeps replay valid for a cell that began on an earlier release, which had no local steps.
  const isLocal = placement === 'quick' && ref.large && patched('local-steps');
  if (isLocal) return proxyLocalActivities<CellActivities>(options)[name];

  const queue = typeof placement === 'object' ? placement : {};
  return proxyActivities<CellActivities>({ ...options, heartbeatTimeout, ...queue })[name];
}

/** A reset starts a new run of the same execution. */
function isReset(): boolean {
  const { runId, firstExecutionRunId } = workflowInfo();
  return runId !== firstExecutionRunId;
}

async function runSteps(ref: CellRef, steps: CellSteps): Promise<void> {
  const { queue, hasSubject, hasFloor, gradesAtOnce } = await step(ref, 'preflight', 'quick')(ref);
  const withAgent = { taskQueue: queue };

  await step(ref, 'sandbox', hasSubject ? 'quick' : 'long')(ref);
  steps.floor = await step(ref, 'baseline', hasFloor ? 'quick' : withAgent)(ref);
  steps.attempt = await step(ref, 'invokeAgent', withAgent)(ref, ref.retry === true || isReset());
  steps.grade = await step(ref, 'grade', gradesAtOnce ? 'quick' : 'long')(ref, steps.attempt);
}

function faultOf(error: unknown, steps: CellSteps): CellSteps['fault'] {
  const cause = rootCause(error);
  const { message } = cause;

  if (cause instanceof ApplicationFailure && cause.type === 'CapReached')
    return { outcome: 'halted', message };
  return { outcome: steps.attempt === undefined ? 'spawn_error' : 'grader_error', message };
}

function ledger(ref: CellRef, steps: CellSteps | null): Promise<CellSummary | null> {
  return CancellationScope.nonCancellable(() => step(ref, 'ledger', 'quick')(ref, steps));
}

/** One item × arm × agent × model × repetition. It writes its own row, since the matrix is not told of a reset. */
export async function cell(ref: CellRef): Promise<CellSummary | null> {
  const steps: CellSteps = {};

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
