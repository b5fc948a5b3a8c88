import { beforeAll, expect, it } from '@jest/globals';
import { ScriptedRun } from '../support/scripted-run.js';

const CAP = 0.15;
let run: ScriptedRun;

beforeAll(async () => {
  run = await ScriptedRun.create(60, {}, 2);
});

// A cell costs $0.004 and the largest reservation is under $0.01, which together are under a tenth of the cap.
it.each([1, 8, 32])(
  'keeps the bill within the cap and over 90%% of it, %i cells at a time',
  async (concurrency) => {
    run.use(() => ({
      text: 'src/answer.txt',
      usage: { input: 1000, output: 100 },
      delayMs: concurrency * 10,
    }));
    const id = `at-${concurrency}`;

    const { exitCode } = await run.cli.assay(
      ...run.args(id, '--concurrency', String(concurrency), '--budget', String(CAP), '--allow-partial'),
    );

    expect(exitCode).toBe(2);
    expect(run.billUsd).toBeLessThanOrEqual(CAP);
    expect(run.billUsd).toBeGreaterThanOrEqual(0.9 * CAP);
    expect(run.ledgerUsd(id)).toBe(run.billUsd);
  },
);

it('holds the cap when cells cost five times what earlier runs projected', async () => {
  const dear = await ScriptedRun.create(32, {}, 5);
  dear.use(() => ({ text: 'src/answer.txt', usage: { input: 200, output: 20 } }));
  await dear.cli.ok(...dear.args('cheap', '--limit', '1'));

  dear.use(() => ({ text: 'src/answer.txt', usage: { input: 1000, output: 100 }, delayMs: 200 }));
  const { exitCode } = await dear.cli.assay(...dear.args('dear', '--concurrency', '32', '--budget', '0.1'));

  expect(exitCode).toBe(2);
  expect(dear.billUsd).toBeLessThanOrEqual(0.1);
  expect(new Set(Object.values(dear.outcomes('dear')))).toContain('halted');
  expect(dear.cli.rows('dear').filter(({ score }) => score === 0)).toEqual([]);
});
