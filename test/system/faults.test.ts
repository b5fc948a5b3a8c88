import { writeFileSync } from 'node:fs';
import { beforeAll, expect, it } from '@jest/globals';
import type { Progress } from '../../lib/domain/matrix.js';
import { widgetOf } from '../support/samples.js';
import { RIGHT, ScriptedRun } from '../support/scripted-run.js';

let run: ScriptedRun;
const oneByOne = (id: string, ...flags: string[]) =>
  run.cli.assay(...run.args(id, '--concurrency', '1', ...flags));

beforeAll(async () => {
  run = await ScriptedRun.create(6, { maxAttempts: 2 });
});

it("voids a cell on a provider's fault, counts each broken call at the worst case, and redoes only it on resume", async () => {
  run.use((request) => ({ ...RIGHT, broken: widgetOf(request) === 2 }));
  const { exitCode, stderr } = await oneByOne('broken', '--limit', '3');

  expect([exitCode, run.outcomes('broken')]).toEqual([1, { Q1: 'ok', Q2: 'api_error', Q3: 'ok' }]);
  expect(stderr).toContain('1 of 3 cells are void');
  expect(run.cli.rows('broken').find(({ id }) => id === 'Q2')).toMatchObject({
    score: null,
    in_tokens: null,
    cost_usd: null,
  });
  expect(run.cli.spend('broken').filter(({ estimated }) => estimated)).toHaveLength(
    run.asked.filter((item) => item === 2).length,
  );
  expect(run.ledgerUsd('broken')).toBeGreaterThan(run.billUsd);

  run.use(() => RIGHT);
  await run.cli.ok('resume', 'broken');
  expect(run.asked).toEqual([2]);
});

it('stops at once on a bad key', async () => {
  run.use(() => ({ error: { status: 401, message: 'invalid x-api-key' } }));
  const { exitCode, stderr } = await oneByOne('key');

  expect([exitCode, run.asked.length]).toEqual([1, 1]);
  expect(stderr).toMatch(/Stopped: .*SCRIPTED_KEY/);
});

it('stops after three faults of the provider in a row', async () => {
  run.use(() => ({ ...RIGHT, broken: true }));
  const { exitCode, stderr } = await oneByOne('breaker');

  expect([exitCode, run.cli.rows('breaker').length]).toEqual([1, 3]);
  expect(stderr).toContain('3 cells in a row met a fault of the provider');
});

it('pauses on an exhausted quota, and goes on with the refused cell', async () => {
  run.use(() => ({
    error: { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' },
  }));
  const { exitCode, stderr } = await oneByOne('quota', '--limit', '2');

  expect([exitCode, run.asked.length]).toEqual([1, 1]);
  expect(stderr).toContain('Run quota is paused');
  expect(await run.cli.json<Progress>('status', 'quota')).toMatchObject({
    status: 'paused',
    pausedBy: 'quota',
  });

  run.use(() => RIGHT);
  await run.cli.ok('resume', 'quota');
  expect(run.outcomes('quota')).toEqual({ Q1: 'ok', Q2: 'ok' });
});

it('waits out a rate limit, and runs fewer cells at a time after it', async () => {
  const limited = new Set<number>();
  run.use((request) => {
    const isFirst = !limited.has(widgetOf(request)) && Boolean(limited.add(widgetOf(request)));
    return isFirst ? { error: { status: 429, headers: { 'retry-after': '1' } } } : RIGHT;
  });

  await run.cli.ok(...run.args('limited', '--limit', '4', '--concurrency', '4'));
  const { stdout } = await run.cli.ok(
    'temporal',
    'workflow',
    'result',
    '--workflow-id',
    'limited',
    '--output',
    'json',
  );

  expect(Object.values(run.outcomes('limited'))).toEqual(Array(4).fill('ok'));
  expect(stdout).toMatch(/"concurrency": 2/);
});

it("tries an agent's own failure maxAttempts times, scores it 0, and leaves it alone on resume", async () => {
  run.use(() => ({ ...RIGHT, text: ' ' }));
  await run.cli.ok(...run.args('mute', '--limit', '1'));
  await run.cli.ok('resume', 'mute');

  expect(run.asked).toEqual([1, 1]);
  expect(run.cli.rows('mute')).toMatchObject([
    { outcome: 'no_result', attempts: [{ attempt: 1 }, { attempt: 2 }] },
  ]);
});

it('refuses to go on with, or to add up, a ledger that has an unreadable entry', async () => {
  // A project of its own, since an unreadable run would be met by every later plan.
  const own = await ScriptedRun.create(6);
  await own.cli.assay(...own.args('damaged', '--max-cells', '3', '--allow-partial'));
  writeFileSync(own.cli.runFile('damaged', 'ledger', '00000002.json'), '{"sche');
  own.use(() => RIGHT);

  for (const command of ['resume', 'ledger', 'report']) {
    const { exitCode, stderr } = await own.cli.assay(command, 'damaged');
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringMatching(/^\S+00000002\.json {2}this stored entry is unreadable[^\n]*$/),
    ]);
  }
  expect([own.asked, own.cli.rows('damaged').length]).toEqual([[], 3]);
});
