import { expect, test } from '@jest/globals';
import { madeUpRun, type MadeUpCell } from '../../../bench/made-up-run.js';
import { groupCells } from '../../../lib/results/analysis/cells.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import { canaryOf } from '../../../lib/results/canary/canary.js';

const KEY = { spec: 'task-spec.md', preset: null, check: null, seconds: 10, testFirst: null };

function canariesOf(...repetitions: MadeUpCell[]) {
  const data = madeUpRun({
    items: 1,
    arms: { project: (_item, rep) => repetitions[rep - 1] },
    plan: { reps: repetitions.length },
    item: () => ({ produces: 'patch', grader: 'task', key: KEY }),
  });
  return groupCells(data.plan, data.rows).map((group) => canaryOf(data, group));
}

test("an agent's failure counts as 0 in a judged task's weighted score, and a void cell does not count", () => {
  const judged = { score: 1, verdict: 'PASS' as const, metrics: { weighted_score: 0.9 } };

  expect(canariesOf(judged, { outcome: 'timeout' }, { outcome: 'api_error' })).toMatchObject([
    { tasks: [{ verdict: 'FAIL', score: 0.5, weighted_score: 0.45 }], summary: { average_score: 0.45 } },
  ]);
});

test('a task that was never judged has no weighted score', () => {
  expect(canariesOf({ score: 1, verdict: 'PASS' }, { outcome: 'timeout' })).toMatchObject([
    { tasks: [{ score: 0.5, weighted_score: null }], summary: { average_score: 0.5 } },
  ]);
});

test("the average score is the report's, and not a mean of rounded scores", () => {
  const scores = [0.004, 0.004, 0.014];
  const data = madeUpRun({
    items: scores.length,
    arms: { project: (item) => ({ score: scores[item] }) },
    item: () => ({ produces: 'patch', grader: 'task', key: KEY }),
  });
  const [canary] = groupCells(data.plan, data.rows).map((group) => canaryOf(data, group));

  expect(buildReport(data).groups[0]?.metrics.score?.mean).toBeCloseTo(0.0073, 4);
  expect(canary?.summary.average_score).toBe(0.01);
});
