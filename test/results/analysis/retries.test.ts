import { expect, test } from '@jest/globals';
import { madeUpRun, type MadeUpRun } from '../../../bench/made-up-run.js';
import type { Outcome } from '../../../lib/domain/outcome.js';
import type { PlannedArm } from '../../../lib/domain/plan.js';
import { compareRuns } from '../../../lib/results/analysis/compare-runs.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import { renderMarkdown, renderText } from '../../../lib/results/report/text.js';

function tried(...outcomes: Outcome[]) {
  const outcome = outcomes.at(-1);
  const unknown = { error: null, wall_s: null, cost_usd: null };
  const attempts = outcomes.map((each, index) => ({ attempt: index + 1, outcome: each, ...unknown }));
  return { outcome, attempts, score: outcome === 'ok' ? 1 : null };
}

const right = () => tried('ok');
const rescued = (items: number) => (item: number) =>
  item < items ? tried('timeout', 'timeout', 'ok') : right();
const report = (arms: MadeUpRun['arms'], plan?: MadeUpRun['plan']) =>
  buildReport(madeUpRun({ items: 20, arms, plan }));

test('the report says that retries replaced failed cells, and that first attempts give another verdict', () => {
  const built = report({ base: right, slow: rescued(10) });

  for (const text of [renderText(built), renderMarkdown(built)]) {
    expect(text).toContain(
      'Retries replaced 10 failed cells of slow, which scores 1.00, and 0.50 on first attempts',
    );
    expect(text).toContain('First attempts give another verdict: slow against base is worse, not undecided');
  }
  expect(built.headline[2]).toContain('First attempts give another verdict');
});

test('it says when first attempts give the same verdict', () => {
  const { warnings, headline } = report({ base: right, slow: rescued(1) });

  expect(warnings.join()).toMatch(/Retries replaced 1 failed cell of slow.*give the same verdict/);
  expect(headline.join()).not.toContain('First attempts');
});

test('a retry that ends void hides a 0 too', () => {
  const { warnings } = report({ only: (item) => (item === 0 ? tried('no_result', 'api_error') : right()) });
  expect(warnings.join()).toContain('1 failed cell of only, which scores 1.00, and 0.95 on first attempts');
});

test('a regression that a retry removed is named', () => {
  const arms = { base: right, slow: rescued(1) };
  const { warnings } = buildReport(madeUpRun({ items: 3, arms, item: () => ({ produces: 'patch' }) }));
  expect(warnings.join()).toContain('slow regressed on Q0');
});

test('a comparison of two runs says the same', () => {
  const run = (id: string, arm: MadeUpRun['arms'][string]) =>
    madeUpRun({ items: 20, arms: { arm }, plan: { id } });
  const { warnings } = compareRuns(run('old', right), run('new', rescued(10)));

  expect(warnings.join()).toMatch(/10 failed cells of new.*new against old is worse/);
});

test("attempts after a fault of the provider, and those that an arm's maxAttempts allows, replace nothing", () => {
  const patient: PlannedArm = {
    tools: [],
    backends: [],
    instructions: false,
    toolSearch: false,
    timeoutMs: 1,
    maxAttempts: 3,
    continuationBudget: 0,
    subjects: {},
    unreachable: [],
    setupHash: '',
  };
  const arms = {
    base: () => tried('api_error', 'ok'),
    failing: () => tried('timeout'),
    patient: rescued(10),
  };

  expect(report(arms, { arms: { patient } }).warnings.join()).not.toContain('Retries');
});
