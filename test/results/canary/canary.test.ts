import { expect, test } from '@jest/globals';
import { madeUpRun, type MadeUpCell } from '../../../bench/made-up-run.js';
import { canaryOf } from '../../../lib/results/canary/canary.js';

const KEY = { spec: 'task-spec.md', preset: null, check: null, seconds: 10, testFirst: null };

function canariesOf(...repetitions: MadeUpCell[]) {
  const data = madeUpRun({
    items: 1,
    arms: { project: (_item, rep) => repetitions[rep - 1] },
    plan: { reps: repetitions.length },
    item: () => ({ produces: 'patch', grader: 'task', key: KEY }),
  });
  return data.plan.groups.map((group) => canaryOf(data, group));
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
