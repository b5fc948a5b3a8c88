import { expect, test } from '@jest/globals';
import { madeUpRun, type MadeUpRun } from '../../../bench/made-up-run.js';
import { agentSchema } from '../../../lib/domain/config.js';
import { compareRuns } from '../../../lib/results/analysis/compare-runs.js';
import { comparisonDocument } from '../../../lib/results/report/comparison-document.js';
import { layOut } from '../../../lib/results/report/terminal-layout.js';

const run = (id: string, made: MadeUpRun) => madeUpRun({ ...made, plan: { id, ...made.plan } });

test('an item that one run lacks is shown, and left out of both totals', () => {
  const before = run('old', {
    items: 3,
    arms: { a: (item) => ({ score: item < 2 ? 1 : 0, cost_usd: 0.5 }) },
  });
  const after = run('new', { items: 2, arms: { a: (item) => ({ score: item, cost_usd: 0.2 }) } });
  const text = layOut(comparisonDocument(compareRuns(before, after)));

  expect(text).toMatch(/Q0 +1.00 +0.00 +-1.00 +-\$0.30\n/);
  expect(text).toMatch(/Q2 +0.00 +missing +- +-\n/);
  expect(text).toMatch(/TOTAL +1.00 +0.50 +-0.50 +-\$0.60\n/);
});

test('a change of model, judge, agent version or definition is said above the tables', () => {
  const made = (id: string, model: string, version: string) =>
    run(id, {
      items: 2,
      arms: { a: () => 1 },
      item: (index) => ({ key: index === 1 ? model : null }),
      plan: {
        groups: [{ arm: 'a', agent: 'api', model, enforcement: null, unremovable: [], departures: [] }],
        judge: { model: `${model}-judge`, samples: 1 },
        agents: { api: { ...agentSchema.parse({ kind: 'api' }), version } },
      },
    });
  const text = layOut(comparisonDocument(compareRuns(made('old', 'small', '1'), made('new', 'large', '2'))));
  const above = text.slice(0, text.indexOf('Differences in score'));

  expect(above).toContain('The models differ: small in old, and large in new.');
  expect(above).toContain('The judges differ');
  expect(above).toContain('The agent versions differ');
  expect(above).toContain('The definitions differ: Q1');
});

test('groups are matched by arm, or by name when no arm is shared', () => {
  const before = run('old', { items: 8, arms: { a: () => 1, b: () => 0 } });
  const reordered = run('new', { items: 8, arms: { b: () => 1, a: () => 1 } });
  const renamed = run('new', { items: 8, arms: { x: () => 0, y: () => 0 } });
  const verdicts = ({ comparisons }: ReturnType<typeof compareRuns>) =>
    comparisons.filter(({ headline }) => headline).map(({ a, verdict, b }) => `${a} ${verdict} ${b}`);

  expect(verdicts(compareRuns(before, reordered))).toEqual(['new:b better old:b', 'new:a undecided old:a']);
  expect(() => compareRuns(before, renamed)).toThrow(/no group in common.*--groups/);
  expect(verdicts(compareRuns(before, renamed, { groups: ['a', 'y'] }))).toEqual(['new:y worse old:a']);
});

test('runs with no item in common are refused, and so is a gate that too few items could never trip', () => {
  const before = run('old', { items: 4, arms: { a: () => 1 } });
  const other = run('new', { items: 4, arms: { a: () => 1 }, item: (index) => ({ id: `Z${index}` }) });

  expect(() => compareRuns(before, other)).toThrow(/no scored item in common/);
  expect(() => compareRuns(before, before, { failOn: 'worse' })).toThrow(/could never trip/);
});
