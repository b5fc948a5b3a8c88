import { beforeAll, expect, it } from '@jest/globals';
import { formatUsd } from '../../lib/domain/money.js';
import { BARE } from '../support/samples.js';
import { RIGHT, ScriptedRun } from '../support/scripted-run.js';

let run: ScriptedRun;

beforeAll(async () => {
  run = await ScriptedRun.create(8, {}, 2);
});

it('voids a cell that the cap cuts short, and finishes it under a higher cap with every attempt counted', async () => {
  // A project of its own, since the cost of an earlier run would have this one refused before it starts.
  const own = await ScriptedRun.create(1, {}, 2);
  own.use(() => RIGHT);
  await own.cli.assay(...own.args('probe', '--only', 'Q1', '--budget', '0'));
  const worstCase = Number(/could cost \$([\d.]+\d)/.exec(own.cli.rows('probe')[0]?.error ?? '')?.[1]);

  const halted = await own.cli.assay(
    ...own.args('short', '--only', 'Q1', '--budget', String(worstCase + 0.001)),
  );
  expect(halted.exitCode).toBe(2);
  expect(own.cli.rows('short')).toMatchObject([{ outcome: 'halted', score: null }]);

  await own.cli.ok('resume', 'short', '--budget', '1');
  expect(own.cli.rows('short')).toMatchObject([
    { outcome: 'ok', cost_usd: 0.004, attempts: [{ outcome: 'halted', cost_usd: 0.002 }, { outcome: 'ok' }] },
  ]);
  expect(own.ledgerUsd('short')).toBe(own.billUsd);
});

it('buys whole cells with a cap that is too small, exits 2 and reports the part that ran', async () => {
  run.use(() => RIGHT);
  const { exitCode, stdout, stderr } = await run.cli.assay(
    ...run.args('part', '--budget', '0.025', '--allow-partial'),
  );

  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/Halted: .* is left under the cap/);
  expect(stdout).toContain('Score');
  expect(new Set(Object.values(run.outcomes('part')))).toEqual(new Set(['ok']));
  expect(run.billUsd).toBeLessThanOrEqual(0.025);
  expect((await run.cli.assay('ledger', 'part', '--cap', String(run.billUsd))).exitCode).toBe(2);
});

it('resumes an unfinished run with the same plan when no id is given, and says so', async () => {
  // No other run here has this limit, and so this plan.
  run.use(() => RIGHT);
  await run.cli.assay(...run.args('begun', '--limit', '5', '--max-cells', '2', '--allow-partial'));
  const spent = formatUsd(run.billUsd);
  run.use(() => RIGHT);

  const { stderr } = await run.cli.ok('run', ...BARE, '--limit', '5', '--budget', '1');
  expect(stderr).toContain('Resuming run begun');
  expect(stderr).toContain(`Spent so far: ${spent},`);
  expect(run.asked).toHaveLength(2 * (5 - 2));
});

it('stops at --max-cells when a partial run is allowed', async () => {
  run.use(() => RIGHT);
  const { exitCode } = await run.cli.assay(...run.args('few', '--max-cells', '3', '--allow-partial'));
  expect([exitCode, run.cli.rows('few').length]).toEqual([2, 3]);
});

it('refuses a model with no price, and shows how to set one', async () => {
  const env = { LLM_BASE_URL: `${run.provider.url}/v1`, LLM_API_KEY: 'unused' };
  const { exitCode, stderr } = await run.cli.spawn(run.args('unpriced', '--models', 'home-made'), env);

  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/home-made[^]*"price"/);
});
