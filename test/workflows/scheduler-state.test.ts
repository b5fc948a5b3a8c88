import { expect, it } from '@jest/globals';
import type { CellSummary, RunTotals } from '../../lib/domain/matrix.js';
import type { Outcome } from '../../lib/domain/outcome.js';
import { SchedulerState } from '../../workflows/scheduler-state.js';

const CONCURRENCY = 8;
const totals: RunTotals = {
  ...{ version: 1, planned: 100, answered: 0, failed: 0, void: 0 },
  ...{ cap: 0, committed: 0, settled: 0, largestReservation: 0, cellCost: null },
};

function schedulerAfter(cells: (Outcome | Partial<CellSummary>)[]): SchedulerState {
  const scheduler = new SchedulerState('run', { ...SchedulerState.fresh(0), limit: CONCURRENCY });
  const usual = {
    cell: 'c',
    outcome: 'ok',
    score: null,
    error: null,
    stop: null,
    strained: false,
    standing: totals,
  } as const;

  for (const cell of cells)
    scheduler.record({ ...usual, ...(typeof cell === 'string' ? { outcome: cell } : cell) }, CONCURRENCY);
  return scheduler;
}

const times = <T>(count: number, cell: T) => Array<T>(count).fill(cell);

it.each(['host_stalled', 'api_error'] as const)(
  'stops a run at three %s in a row, and only in a row',
  (fault) => {
    expect(schedulerAfter([fault, fault, 'ok', fault, fault]).ending).toBeNull();
    expect(schedulerAfter([fault, fault, fault]).ending).toMatchObject({ status: 'stopped' });
  },
);

it('spreads the first cells over a second, and holds back no later one', () => {
  const waitsOn = (scheduler: SchedulerState) =>
    ['a', 'b', 'c', 'd'].map((cell) => {
      const waitMs = scheduler.stagger();
      scheduler.running.add(cell);
      return waitMs;
    });

  expect(waitsOn(schedulerAfter([]))).toEqual([0, 125, 250, 375]);
  expect(waitsOn(schedulerAfter(['ok']))).toEqual([0, 0, 0, 0]);
});

it("never stops a run for the agent's own failures", () => {
  expect(schedulerAfter(times(10, 'timeout')).ending).toBeNull();
});

it('halves the cells at a time once for a burst of strain, down to one, and grows back to the limit', () => {
  const strained = { strained: true };

  expect(schedulerAfter(times(8, strained)).state.limit).toBe(4);
  expect(schedulerAfter(times(40, strained)).state.limit).toBe(1);
  expect(schedulerAfter([...times(40, strained), ...times(100, {})]).state.limit).toBe(CONCURRENCY);
});

it('keeps the newest standing when cells end out of order', () => {
  const scheduler = schedulerAfter([
    { standing: { ...totals, version: 5, answered: 5 } },
    { standing: { ...totals, version: 4, answered: 4 } },
  ]);
  expect(scheduler.progress(10_000)).toMatchObject({ done: 5, secondsLeft: 475 });
});
