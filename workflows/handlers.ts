import { setHandler } from '@temporalio/workflow';
import { MAX_CONCURRENCY, type RunLimits } from '../lib/domain/matrix.js';
import { CAP_RANGE, isCap } from '../lib/domain/money.js';
import type { Dispatcher } from './dispatcher.js';
import {
  pauseSignal,
  progressQuery,
  resumeSignal,
  retryCellUpdate,
  setBudgetUpdate,
  setLimitsUpdate,
} from './messages.js';
import { refusal, rethrowForUser, stepsOf } from './policy.js';
import type { SchedulerState } from './scheduler-state.js';

const HIGHEST_LIMITS: Record<string, number> = { concurrency: MAX_CONCURRENCY, maxCells: Infinity };

function demand(isMet: boolean, message: string): void {
  if (!isMet) throw refusal(message);
}

function areLimits(given: unknown): boolean {
  if (typeof given !== 'object' || given === null) return false;
  return Object.entries(given).every(
    ([name, value]: [string, unknown]) =>
      typeof value === 'number' &&
      Number.isInteger(value) &&
      value >= 1 &&
      value <= (HIGHEST_LIMITS[name] ?? 0),
  );
}

/** Temporal rejects an update with no handler, so these are set at once and wait until the run is planned. */
export function handleMessages(scheduler: SchedulerState, ready: PromiseLike<Dispatcher>): void {
  async function setBudget(usd: number) {
    const { execution } = await ready;
    scheduler.observe(await stepsOf(execution).setCap(execution, usd).catch(rethrowForUser));
    return scheduler.progress(Date.now());
  }

  async function setLimits(limits: RunLimits) {
    Object.assign((await ready).execution, limits);
    scheduler.changeLimits(limits);
    return scheduler.progress(Date.now());
  }

  async function retryCell(prefix: string) {
    const dispatcher = await ready;
    const { execution } = dispatcher;
    const id = await stepsOf(execution).findCell(execution, prefix).catch(rethrowForUser);
    demand(!scheduler.running.has(id), `${id} is running now.`);

    const summary = await dispatcher.runCell(id, true);
    if (!summary) return null;
    const { standing, ...result } = summary;
    return result;
  }

  setHandler(setBudgetUpdate, setBudget, {
    validator: (usd) => demand(isCap(usd), `setBudget takes dollars, such as 25. ${CAP_RANGE}`),
  });
  setHandler(setLimitsUpdate, setLimits, {
    validator: (limits) =>
      demand(
        areLimits(limits),
        `setLimits takes whole numbers, such as {"concurrency": 2, "maxCells": 100}. Concurrency is from 1 to ${MAX_CONCURRENCY}.`,
      ),
  });
  setHandler(retryCellUpdate, retryCell, {
    validator: (cell) =>
      demand(typeof cell === 'string' && cell !== '', 'retryCell takes a cell\'s id, such as "L1~grep".'),
  });

  setHandler(progressQuery, () => scheduler.progress(Date.now()));
  setHandler(
    pauseSignal,
    () => void (scheduler.state.paused ??= { by: 'user', reason: 'Paused on request.' }),
  );
  setHandler(resumeSignal, () => void (scheduler.state.paused = null));
}
