import {
  allHandlersFinished,
  ApplicationFailure,
  CancellationScope,
  condition,
  continueAsNew,
  isCancellation,
  proxyActivities,
  setHandler,
  Trigger,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { MatrixActivities } from '../activities/matrix.js';
import type { Progress, RunEnding, RunExecution } from '../lib/domain/matrix.js';
import type { RunOptions } from '../lib/domain/run-options.js';
import { Dispatcher } from './dispatcher.js';
import { attributes, showProgress } from './display.js';
import { pauseSignal, progressQuery, resumeSignal, retryCellUpdate, setBudgetUpdate } from './messages.js';
import { ACTIVITY_POLICY, rootCause } from './policy.js';
import { SchedulerState, type CarriedState } from './scheduler-state.js';

const { plan, survey, setCap, findCell, finish } = proxyActivities<MatrixActivities>(ACTIVITY_POLICY);

/** A run whose plan is already stored, from `assay` or from this workflow's previous history. */
export interface StoredRunInput {
  execution: RunExecution;
  firstBlock?: number;
  /** The scheduler state. Stored workflow histories fix this field's name. */
  board?: CarriedState;
}

function refusal(message: string): ApplicationFailure {
  return Object.assign(ApplicationFailure.nonRetryable(message, 'InputError'), { stack: '' });
}

/** Fails with the user's own message in place of "Activity task failed". */
function rethrowForUser(error: unknown): never {
  throw isCancellation(error) ? error : refusal(rootCause(error).message);
}

/** Temporal rejects an update with no handler, so these are set at once and wait until the run is planned. */
function handleUpdates(scheduler: SchedulerState, ready: PromiseLike<Dispatcher>): void {
  const demand = (isMet: boolean, message: string) => {
    if (!isMet) throw refusal(message);
  };

  async function setBudget(usd: number) {
    const { execution } = await ready;
    scheduler.observe(await setCap(execution, usd).catch(rethrowForUser));
    return scheduler.progress(Date.now());
  }

  async function retryCell(prefix: string) {
    const dispatcher = await ready;
    const id = await findCell(dispatcher.execution, prefix).catch(rethrowForUser);
    demand(!scheduler.running.has(id), `${id} is running now.`);

    const summary = await dispatcher.runCell(id, true);
    if (!summary) return null;
    const { standing, ...result } = summary;
    return result;
  }

  setHandler(setBudgetUpdate, setBudget, {
    validator: (usd) => demand(typeof usd === 'number' && usd >= 0, 'setBudget takes dollars, such as 25.'),
  });
  setHandler(retryCellUpdate, retryCell, {
    validator: (cell) =>
      demand(typeof cell === 'string' && cell !== '', 'retryCell takes a cell\'s id, such as "L1~grep".'),
  });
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
    const { ending, standing } = await finish(execution, given).catch(rethrowForUser);

    // Wait for any update that arrived during `finish`. A cell that it retries refreshes the outputs itself.
    await condition(isIdle);
    scheduler.observe(standing);

    const result = { ...scheduler.progress(Date.now()), ...ending, secondsLeft: null };
    setHandler(progressQuery, () => result);
    showProgress(result);
    return result;
  });
}

/** One run. Starting and resuming are the same: plan, subtract what the store has, and run the rest. */
export async function matrix(input?: RunOptions | StoredRunInput | null): Promise<Progress> {
  const { workflowId } = workflowInfo();
  const stored = typeof input === 'object' && input !== null && 'execution' in input ? input : undefined;
  const scheduler = new SchedulerState(workflowId, stored?.board ?? SchedulerState.fresh(Date.now()));

  const ready = new Trigger<Dispatcher>();

  handleUpdates(scheduler, ready);
  setHandler(progressQuery, () => scheduler.progress(Date.now()));
  setHandler(
    pauseSignal,
    () => void (scheduler.state.paused ??= { by: 'user', reason: 'Paused on request.' }),
  );
  setHandler(resumeSignal, () => void (scheduler.state.paused = null));

  const planned = stored?.execution ?? (await plan(input, workflowId).catch(rethrowForUser));
  if (!stored && (input as RunOptions | undefined)?.preflightOnly)
    return { ...scheduler.progress(Date.now()), status: 'complete' };

  try {
    const { blocks, next, standing, searchable } = await survey(planned, stored?.firstBlock ?? 0).catch(
      rethrowForUser,
    );
    const execution = { ...planned, searchable };
    const dispatcher = new Dispatcher(execution, scheduler);

    scheduler.observe(standing);
    scheduler.state.limit ||= execution.concurrency;
    if (searchable) upsertSearchAttributes(attributes({ AssayRun: workflowId }));
    ready.resolve(dispatcher);

    await dispatcher.runBlocks(blocks).catch(rethrowForUser);
    await condition(allHandlersFinished);
    if (!scheduler.ending && next !== null)
      await continueAsNew<typeof matrix>({ execution, firstBlock: next, board: scheduler.state });
  } catch (error) {
    if (isCancellation(error)) await close(planned, scheduler, { status: 'cancelled', reason: null });
    throw error;
  }

  return close(planned, scheduler, scheduler.ending);
}
