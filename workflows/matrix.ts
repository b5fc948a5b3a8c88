import {
  allHandlersFinished,
  CancellationScope,
  condition,
  ContinueAsNew,
  isCancellation,
  makeContinueAsNewFunc,
  patched,
  setHandler,
  Trigger,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { Progress, RunEnding, RunExecution } from '../lib/domain/matrix.js';
import type { RunOptions } from '../lib/domain/run-options.js';
import { Dispatcher } from './dispatcher.js';
import { attributes, showProgress } from './display.js';
import { handleMessages } from './handlers.js';
import { progressQuery } from './messages.js';
import { rethrowForUser, rootCause, stepsOf } from './policy.js';
import { SchedulerState, type CarriedState } from './scheduler-state.js';

/** A run whose plan is already stored, from `assay` or from this workflow's previous history. */
export interface StoredRunInput {
  execution: RunExecution;
  firstBlock?: number;
  /** The scheduler state. Stored workflow histories fix this field's name. */
  board?: CarriedState;
}

/** Lets cells and updates finish, then writes the run's outputs. It cannot be cancelled. */
function close(
  execution: RunExecution,
  scheduler: SchedulerState,
  given: RunEnding | null,
): Promise<Progress> {
  return CancellationScope.nonCancellable(async () => {
    const isIdle = () => scheduler.running.size === 0 && allHandlersFinished();
    await condition(isIdle);
    const { ending, standing } = await stepsOf(execution).finish(execution, given).catch(rethrowForUser);

    // Wait for any update that arrived during `finish`. A cell that it retries refreshes the outputs itself.
    await condition(isIdle);
    scheduler.observe(standing);

    const result = { ...scheduler.progress(Date.now()), ...ending, secondsLeft: null };
    setHandler(progressQuery, () => result);
    showProgress(result, execution);
    return result;
  });
}

function continueFrom(
  firstBlock: number,
  execution: RunExecution,
  { state }: SchedulerState,
): Promise<never> {
  return makeContinueAsNewFunc<typeof matrix>({ taskQueue: execution.queue })({
    execution,
    firstBlock,
    board: state,
  });
}

/** Starts again from the first block if the limit that halted the run has been raised, so that halted cells run too. */
async function goOnIfRaised(execution: RunExecution, scheduler: SchedulerState): Promise<void> {
  if (scheduler.isHaltOutdated && execution.retry === undefined && patched('raised-limit'))
    await continueFrom(0, execution, scheduler);
}

/** Runs one page of cells, and continues as new if there is another. */
async function runPage(
  execution: RunExecution,
  scheduler: SchedulerState,
  firstBlock: number,
  ready: Trigger<Dispatcher>,
): Promise<void> {
  const { blocks, next, standing, searchable } = await stepsOf(execution).survey(execution, firstBlock);
  const dispatcher = new Dispatcher(Object.assign(execution, { searchable }), scheduler);

  scheduler.observe(standing);
  scheduler.state.limit ||= execution.concurrency;
  if (searchable) upsertSearchAttributes(attributes({ AssayRun: execution.run }));
  ready.resolve(dispatcher);
  showProgress(scheduler.progress(Date.now()), execution);
  // The spend is followed only for display, so a failure to read it must not fail the run.
  if (patched('follow-spend')) dispatcher.followSpend().catch(() => undefined);

  await dispatcher.runBlocks(blocks);
  await condition(allHandlersFinished);
  if (!scheduler.ending && next !== null) await continueFrom(next, execution, scheduler);
  await goOnIfRaised(execution, scheduler);
}

/** One run. Starting and resuming are the same: plan, subtract what the store has, and run the rest. */
export async function matrix(input?: RunOptions | StoredRunInput | null): Promise<Progress> {
  const { workflowId } = workflowInfo();
  const stored = typeof input === 'object' && input !== null && 'execution' in input ? input : undefined;
  const scheduler = new SchedulerState(workflowId, stored?.board ?? SchedulerState.fresh(Date.now()));
  const ready = new Trigger<Dispatcher>();
  handleMessages(scheduler, ready);

  const execution = stored?.execution ?? (await stepsOf({}).plan(input, workflowId).catch(rethrowForUser));
  if (!stored && (input as RunOptions | undefined)?.preflightOnly)
    return { ...scheduler.progress(Date.now()), status: 'complete' };
  // Commands read the memo to learn which worker has the keys of a run that was started on the shared queue.
  // `workflowInfo().taskQueue` must not decide this, since a replay has a queue of its own.
  if (!stored && execution.queue) upsertMemo({ queue: execution.queue });

  try {
    await runPage(execution, scheduler, stored?.firstBlock ?? 0, ready);
  } catch (error) {
    if (error instanceof ContinueAsNew) throw error;
    if (isCancellation(error)) {
      await close(execution, scheduler, { status: 'cancelled', reason: null });
      throw error;
    }

    // A step has failed for good. Cells in flight are paid for, so they finish, and the run gets its report.
    if (!patched('close-in-order')) rethrowForUser(error);
    scheduler.end('stopped', rootCause(error).message);
    ready.reject(error);
  }

  const result = await close(execution, scheduler, scheduler.ending);
  await goOnIfRaised(execution, scheduler);
  return result;
}
