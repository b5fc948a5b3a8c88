import { existsSync } from 'node:fs';
import { beforeEach, expect, it } from '@jest/globals';
import { sumUsd } from '../../lib/domain/money.js';
import type { Report } from '../../lib/results/analysis/report.js';
import type { Cli } from '../support/cli.js';
import { SIX_STEPS, stepsIn } from '../support/history.js';
import { testProject, testProvider } from '../support/project.js';
import type { ScriptedProvider } from '../support/provider.js';
import { BARE, KEY, KEY_ENV, PRICE, sampleFiles, scriptedModel } from '../support/samples.js';
import { git } from '../support/scratch.js';

let cli: Cli;
let provider: ScriptedProvider;

const temporal = async (...args: string[]) =>
  (await cli.ok('temporal', 'workflow', ...args, '--output', 'json')).stdout;

beforeEach(async () => {
  provider = await testProvider(
    ({ messages, tools }) => {
      const search = tools.find(({ name }) => name.includes('search'));
      const isBaseline = JSON.stringify(messages).includes('single word');
      const usage = { input: isBaseline ? 100 : 150, cacheRead: 20 * tools.length, output: 5 };

      if (search && !isBaseline && messages.length === 1)
        return { toolCalls: [{ name: search.name, input: { query: 'widgets' } }], usage };
      return {
        text: JSON.stringify(messages).includes('answer.txt') ? 'In src/answer.txt.' : 'No idea.',
        usage,
      };
    },
    { price: PRICE, key: KEY },
  );
  const defaults = { agents: ['api'], models: ['scripted'], reps: 1 };
  cli = testProject(sampleFiles(2, { defaults, ...scriptedModel(provider) }), KEY_ENV);
});

it('spends and stores nothing in preflight, or on a paid run that nobody agreed to', async () => {
  const { stdout } = await cli.ok('run', '--preflight-only');
  const unasked = await cli.assay('run');

  expect(stdout).toMatch(
    /run +grep × api × scripted\n.*bm25.*\n.*hybrid.*\n +tools +bm25: mcp__bm25__search\n.*\n2 items × 3 groups × 1 repetition = 6 cells/,
  );
  expect(unasked).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/You pay for scripted[^]*Give --yes/),
  });
  expect(provider.bill.calls).toBe(0);
  expect(await cli.json('runs')).not.toContainEqual(expect.anything());
});

it('runs a matrix whose rows, ledger and report agree with the bill', async () => {
  const report = await cli.json<Report>(
    'run',
    '--run-id',
    'first',
    '--arms',
    'grep,bm25',
    '--no-judge',
    '--baseline-reps',
    '2',
    '--yes',
  );
  const rows = cli.rows('first');

  expect(rows).toHaveLength(4);
  expect(rows.find(({ cell }) => cell === 'Q1~bm25~api~scripted~1')).toMatchObject({
    ...{ outcome: 'ok', score: 1, isolation: 'namespace', tool_audit: 'audited', token_source: 'gateway' },
    ...{ in_tokens: 380, out_tokens: 10, baseline_in_tokens: 140, content_tokens: 250, marginal_tokens: 110 },
    tools_executed: ['mcp__bm25__search'],
  });
  expect(report.groups.map(({ arm, metrics }) => [arm, metrics.score?.mean])).toEqual([
    ['grep', 0],
    ['bm25', 1],
  ]);

  expect(cli.spend('first').filter(({ purpose }) => purpose === 'baseline')).toHaveLength(4);
  expect(sumUsd(cli.spend('first').map(({ costUsd }) => costUsd))).toBe(provider.bill.usd);
  expect(existsSync(cli.runFile('first', 'report.html'))).toBe(true);
  expect(git(cli.root, 'status', '--porcelain')).toBe('');
});

it('runs nothing twice for the same id, and refuses a changed plan under it', async () => {
  const same = ['run', '--run-id', 'first', '--limit', '1', ...BARE, '--yes'];
  await cli.ok(...same, '--arms', 'grep,bm25');
  const { calls } = provider.bill;

  expect((await cli.ok(...same, '--arms', 'grep,bm25')).stderr).toContain('Resuming run first');
  expect(await cli.assay(...same, '--arms', 'grep')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('arm › bm25 was removed'),
  });
  expect(provider.bill.calls).toBe(calls);
});

it('refuses a run that earlier ones project past its cap', async () => {
  await cli.ok('run', '--arms', 'grep', '--yes', ...BARE);
  const { exitCode, stderr } = await cli.assay(
    'run',
    '--arms',
    'grep',
    '--reps',
    '1000',
    '--budget',
    '0.1',
    ...BARE,
  );

  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/projected to cost \$0\.4120 \(from earlier runs\), over its cap of \$0\.10/);
});

it('runs a matrix started from the Temporal CLI, with six steps in each cell and no text in any history', async () => {
  const input = JSON.stringify({
    set: 'sample',
    only: ['Q1'],
    arms: ['bm25'],
    reps: 1,
    judge: false,
    baseline: false,
  });
  await temporal(
    'start',
    '--task-queue',
    'assay',
    '--type',
    'matrix',
    '--workflow-id',
    'direct',
    '--input',
    input,
  );

  await temporal('result', '--workflow-id', 'direct');

  const cell = await temporal('show', '--workflow-id', 'direct/Q1~bm25~api~scripted~1');
  const histories = cell + (await temporal('show', '--workflow-id', 'direct'));
  const payloads = [...histories.matchAll(/"data": "(.*?)"/g)]
    .map(([, data = '']) => Buffer.from(data, 'base64').toString())
    .join();

  expect(stepsIn(cell)).toEqual(SIX_STEPS.map((name) => ({ name, isLocal: false })));
  expect(cli.rows('direct')).toMatchObject([{ outcome: 'ok', score: 1 }]);
  expect(payloads).toContain('Q1~bm25');
  expect(payloads).not.toMatch(new RegExp(`widget|answer\\.txt|${KEY}`));
  expect(await temporal('query', '--workflow-id', 'direct', '--name', 'progress')).toMatch(
    /"status": "complete"/,
  );
  expect(await temporal('list', '--query', 'AssayRun="direct" AND AssayOutcome="ok"')).toContain(
    'direct/Q1~bm25',
  );
});

it('takes an update that arrives while the run is still being planned', async () => {
  const start = [
    '--task-queue',
    'assay',
    '--type',
    'matrix',
    '--workflow-id',
    'early',
    '--id-conflict-policy',
    'Fail',
  ];
  const input = JSON.stringify({ only: ['Q1'], arms: ['grep'], judge: false, baseline: false });
  await temporal(
    'execute-update-with-start',
    ...start,
    '--input',
    input,
    '--update-name',
    'setBudget',
    '--update-input',
    '9',
  );

  expect(await temporal('result', '--workflow-id', 'early')).toMatch(/"capUsd": 9/);
});

it('fails a workflow with the message that the command gives for the same mistake', async () => {
  const command = await cli.assay('run', '--arms', 'gerp');
  const start = [
    'temporal',
    'workflow',
    'execute',
    '--task-queue',
    'assay',
    '--type',
    'matrix',
    '--workflow-id',
    'bad',
  ];
  const workflow = await cli.assay(...start, '--input', '{"arms": ["gerp"]}');

  expect(command).toEqual({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringMatching(/^--arms: unknown arm "gerp"\.\nDid you mean "grep"\?[^\n]*$/),
  });
  expect(workflow.exitCode).toBe(1);
  expect(workflow.stdout).toContain('--arms: unknown arm "gerp".');
});

it('starts another worker for another key', async () => {
  await cli.ok('up');
  const before = cli.service();
  await cli.spawn(['up'], { SCRIPTED_KEY: 'another' });

  expect(cli.service().server).toBe(before.server);
  expect(cli.service().worker).not.toBe(before.worker);
});
