import { describe, expect, test } from '@jest/globals';
import { madeUpPlan, madeUpRun, type MadeUpRun } from '../../../bench/made-up-run.js';
import { checkGatesCanTrip, trippedGates, type Gates } from '../../../lib/results/analysis/gates.js';
import { describePower } from '../../../lib/results/analysis/power.js';
import { buildReport } from '../../../lib/results/analysis/report.js';

const HARMED = { base: () => 1, current: () => 0 };
const task = () => ({ produces: 'patch' as const });
const tripped = (run: MadeUpRun, gates: Gates) => trippedGates(buildReport(madeUpRun(run)), gates);
const check = (run: MadeUpRun, gates: Gates) => () => checkGatesCanTrip(madeUpPlan(run), gates);

describe('a gate that could never trip is refused', () => {
  test.each<[string, Partial<MadeUpRun>]>([
    ['two arms', {}],
    ['three arms', { arms: { ...HARMED, other: () => 1 } }],
    ['a run that may stop early', { plan: { untilDecided: true, reps: 3 } }],
  ])('exactly when the worst result would pass it, for %s', (_, change) => {
    for (let items = 4; items <= 10; items++) {
      const run = { items, arms: HARMED, ...change };
      const canTrip = tripped(run, { failOn: 'worse' }).length > 0;

      if (canTrip) expect(check(run, { failOn: 'worse' })).not.toThrow();
      else expect(check(run, { failOn: 'worse' })).toThrow(/could never trip.*Use at least \d+ items/);
    }
  });

  test('with one arm, or a score that none can be under', () => {
    expect(check({ items: 50, arms: { a: () => 1 } }, { failOn: 'undecided' })).toThrow(
      /no group is compared/,
    );
    expect(check({ items: 50, arms: HARMED }, { minScore: 0 })).toThrow(/could never trip/);
    expect(check({ items: 50, arms: HARMED }, { minScore: 80 })).toThrow(/would always trip/);
  });

  test('but not on a few tasks, where a regression trips it', () => {
    expect(check({ items: 2, arms: HARMED, item: task }, { failOn: 'worse' })).not.toThrow();
  });
});

test('--fail-on undecided covers worse, and --fail-on worse lets undecided pass', () => {
  const same = { items: 10, arms: { base: () => 1, current: () => 1 } };

  expect(tripped(same, { failOn: 'worse' })).toEqual([]);
  expect(tripped(same, { failOn: 'undecided' })).toHaveLength(1);
  expect(tripped({ items: 10, arms: HARMED }, { failOn: 'undecided' })).toHaveLength(1);
  expect(tripped({ items: 10, arms: HARMED }, {})).toEqual([]);
});

test('a task regresses only when it always passed and now always fails', () => {
  const results = [
    [0, { outcome: 'timeout' as const }],
    [0, 1],
    [{ outcome: 'halted' as const }, { outcome: 'halted' as const }],
  ];
  const arms = { base: () => 1, current: (item: number, rep: number) => results[item]?.[rep - 1] };

  expect(tripped({ items: 3, arms, item: task, plan: { reps: 2 } }, { failOn: 'worse' })).toEqual([
    expect.stringContaining('regression on Q0'),
    expect.stringContaining('no score: 2 void'),
  ]);
  expect(tripped({ items: 3, arms, plan: { reps: 2 } }, { failOn: 'worse' })).toEqual([
    expect.stringContaining('no score: 2 void'),
  ]);
});

test('--min-score trips for a group that is under it or has no score', () => {
  const arms = { at: () => 0.7, under: () => 0.69, none: () => ({ outcome: 'api_error' as const }) };
  expect(tripped({ items: 3, arms }, { minScore: 0.7 })).toEqual([
    '--min-score 0.7: under scores 0.6900.',
    '--min-score 0.7: none has no score.',
    expect.stringContaining('none has cells with no score: 3 void'),
  ]);
});

test('--min-score does not fail a change for fixing a poor base', () => {
  const run = { items: 3, arms: { base: () => 0, current: () => 1 }, plan: { options: { against: 'HEAD' } } };
  expect(tripped(run, { minScore: 0.7 })).toEqual([]);
});

test('says before a run what it could detect', () => {
  expect(describePower(madeUpPlan({ items: 5, arms: HARMED }))).toMatch(
    /no difference can be significant.*at least 6/,
  );
  expect(describePower(madeUpPlan({ items: 100, arms: HARMED }))).toContain('about 0.16');
  expect(describePower(madeUpPlan({ items: 100, arms: { a: () => 1 } }))).toContain('no verdict');
});
