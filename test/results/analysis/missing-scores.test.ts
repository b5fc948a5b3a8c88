import { describe, expect, test } from '@jest/globals';
import { madeUpRun, type MadeUpCell, type MadeUpRun } from '../../../bench/made-up-run.js';
import { compareRuns } from '../../../lib/results/analysis/compare-runs.js';
import { trippedGates, type Gates } from '../../../lib/results/analysis/gates.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import { renderJunit, renderVerdictsJunit } from '../../../lib/results/report/junit.js';

const GATES: Gates[] = [{ failOn: 'worse' }, { failOn: 'undecided' }, { minScore: 0.5 }];
const right = () => 1;
const report = (run: MadeUpRun) => buildReport(madeUpRun(run));
const single = (id: string, arm: (item: number) => MadeUpCell, items = 20) =>
  madeUpRun({ items, arms: { arm }, plan: { id } });

describe.each<[string, MadeUpCell, string]>([
  ['waits for the judge', { score: null, judge_pending: true }, 'assay regrade trial --rejudge --pending'],
  ['is void', { outcome: 'api_error' }, 'assay retry trial --failed'],
  ['never ran', undefined, 'assay resume trial'],
])('when a cell %s', (_, missing, cure) => {
  const lacksOne = (item: number) => (item === 0 ? missing : 1);

  test.each(GATES)('%j does not pass, and gives the cure', (gates) => {
    expect(trippedGates(report({ items: 20, arms: { a: right, b: right } }), gates).join()).not.toContain(
      'no score',
    );

    for (const arms of [
      { a: right, b: lacksOne },
      { a: lacksOne, b: right },
      { a: right, b: right, c: () => missing },
      { a: () => missing, b: () => missing },
    ]) {
      expect(trippedGates(report({ items: 20, arms }), gates).join()).toContain(cure);
    }
  });

  test('a comparison of two runs does not pass, whichever run has it', () => {
    const [whole, partial] = [single('whole', right), single('trial', lacksOne)];

    expect(trippedGates(compareRuns(whole, partial), { failOn: 'worse' }).join()).toContain(cure);
    expect(trippedGates(compareRuns(partial, whole), { failOn: 'worse' }).join()).toContain(cure);
    expect(trippedGates(compareRuns(whole, partial), { minScore: 0.5 })).toHaveLength(1);
    expect(trippedGates(compareRuns(partial, whole), { minScore: 0.5 })).toEqual([]);
    expect(renderVerdictsJunit(compareRuns(whole, partial))).toContain('errors="1"');
  });

  test('JUnit has an error', () => {
    const data = madeUpRun({ items: 20, arms: { a: right, b: lacksOne } });
    expect(renderJunit(buildReport(data), data)).toContain('errors="1"');
  });
});

test('a run that is still going does not pass on the repetitions that it has', () => {
  const first = (_: number, rep: number) => (rep === 1 ? 1 : undefined);
  const data = madeUpRun({ items: 20, arms: { a: first, b: first }, plan: { reps: 2 } });
  const running = buildReport({ ...data, state: { ...data.state, status: 'running' } });

  expect(trippedGates(running, { failOn: 'worse' }).join()).toContain('20 not run');
});

test('scores that a gate does not need are not missing', () => {
  const half = (item: number) => (item < 10 ? 1 : undefined);
  const decided = report({ items: 20, arms: { a: half, b: half }, plan: { untilDecided: true } });
  const secondOpinion = report({
    items: 20,
    arms: { a: right, b: () => ({ score: 1, judge_pending: true }) },
  });
  const fewerItems = compareRuns(single('before', half), single('after', right, 10));

  for (const gated of [decided, secondOpinion, fewerItems]) {
    expect(trippedGates(gated, { failOn: 'worse', minScore: 0.5 })).toEqual([]);
  }
});
