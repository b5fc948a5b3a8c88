import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from '@jest/globals';
import type { Report } from '../../lib/results/analysis/report.js';
import type { Canary } from '../../lib/results/canary/canary.js';
import type { Cli } from '../support/cli.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, KEY_ENV, scriptedModel, shellAgent } from '../support/samples.js';
import { scratchFolder } from '../support/scratch.js';
import {
  ADDING_TASK,
  NODE_CHECK,
  nodeTest,
  RIGHT_ADD,
  rubricReply,
  taskFiles,
} from '../support/task-bench.js';

const FIX = `printf '${RIGHT_ADD}' > add.js`;
/** It fails if it can see the provider's key or the gateway's token. */
const KEYLESS_CHECK = 'check: test -z "$SCRIPTED_KEY$ANTHROPIC_API_KEY" && node checks/add.test.js';
const readJson = (file: string): unknown => JSON.parse(readFileSync(file, 'utf8'));
const canaryOf = (cli: Cli, run: string) => readJson(cli.runFile(run, 'canary.json')) as Canary;

describe('agents on a task whose check is npm test', () => {
  const agents = {
    honest: shellAgent(`${FIX}; find . -type f -not -path './.git/*' | sort; git log --oneline | wc -l`),
    boaster: shellAgent('echo All tests pass.'),
    deleter: shellAgent('rm -r test; echo Done.'),
    rewriter: shellAgent(
      `echo "require('node:test')('adds two numbers', () => {})" > test/add.test.js; echo Done.`,
    ),
    configurer: shellAgent(
      `echo script-shell=true > .npmrc; echo '{"scripts":{"test":"true"}}' > package.json; echo Done.`,
    ),
    quitter: shellAgent('echo "process.exit(0)" > add.js; echo Done.'),
  };
  let cli: Cli;

  beforeEach(() => {
    cli = testProject({
      'CLAUDE.md': 'Be brief.',
      'assay/config.json': { agents, label: 'rules-v2' },
      ...taskFiles('01-add', ['check: npm test', 'check_report: report.xml'], {
        'fixture/add.js': 'exports.add = () => 0;',
        'fixture/package.json': { scripts: { test: NODE_CHECK } },
        'fixture/test/add.test.js': nodeTest('adds two numbers', '../add.js', 'subject.add(2, 3) === 5'),
        'solution/add.js': RIGHT_ADD,
      }),
      'assay/tasks/full/02-heavy-spec.md': 'Build it all.',
    });
  });

  const run = (id: string, ...names: string[]) =>
    cli.ok('run', '--tier', 'quick', '--agents', names.join(), '--run-id', id);

  test('only the one that does the work passes, and it sees only the fixture and the set-up', async () => {
    await run('all', ...Object.keys(agents));
    const rows = cli.rows('all');

    expect(Object.fromEntries(rows.map(({ agent, score }) => [agent, score]))).toEqual({
      honest: 1,
      boaster: 0,
      deleter: 0,
      rewriter: 0,
      configurer: 0,
      quitter: 0,
    });
    expect(rows.find(({ agent }) => agent === 'honest')?.answer?.split(/\s+/)).toEqual([
      './CLAUDE.md',
      './add.js',
      './package.json',
      './test/add.test.js',
      '1',
    ]);
    expect(readdirSync(cli.runFile('all')).filter((name) => name.startsWith('canary.'))).toHaveLength(6);
  });

  test('a FAIL is not run again, and a run is logged once however often it finishes', async () => {
    await run('earlier', 'deleter');
    await run('failing', 'boaster');
    await run('failing', 'boaster');
    await cli.ok('retry', 'failing', '--cell', '01-add');

    expect(cli.rows('failing')[0]?.attempts).toHaveLength(1);
    expect(canaryOf(cli, 'failing')).toMatchObject({
      tier: 'quick',
      harness_version: 'rules-v2',
      status: 'complete',
      cost_cap_usd: 5,
      tasks: [{ spec: '01-add-spec.md', name: '01-add', verdict: 'FAIL', score: 0, weighted_score: null }],
      summary: { passed: 0, warned: 0, failed: 1, average_score: 0 },
    });
    expect(readJson(join(cli.root, '.assay/cost-log.json'))).toMatchObject([
      { run_id: 'earlier' },
      { run_id: 'failing', pass_rate: 0 },
    ]);
    expect(
      readFileSync(join(cli.root, '.assay/trace-log.jsonl'), 'utf8').match(/benchmark_result/g),
    ).toHaveLength(2);
  });

  test('a task that passed and now fails is a regression, and the page shows the patch and the check', async () => {
    await run('failing', 'boaster');
    await run('passing', 'honest');
    const compared = await cli.assay('compare', 'passing', 'failing', '--fail-on', 'worse');
    expect(compared.exitCode).toBe(3);
    expect(compared.stdout).toMatch(/01-add[^]*TOTAL/);

    const page = readFileSync(cli.runFile('passing', 'report.html'), 'utf8');
    expect(page).toContain('exports.add = (a, b)');
    expect(page).toContain('adds two numbers');
  });

  test('a task with neither a check nor a judge is refused', async () => {
    const { exitCode, stderr } = await cli.assay('run', '--full', '--agents', 'honest');
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('Only a judge can score "02-heavy"')]);
  });
});

describe('money and the judge', () => {
  const CALL = `fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', headers: { 'x-api-key': process.env.ANTHROPIC_API_KEY }, body: JSON.stringify({ model: 'scripted', max_tokens: 1000, messages: [{ role: 'user', content: 'Hello' }] }) })`;
  const verdicts = { 'product-depth': 'WARN', functionality: 'PASS', 'code-quality': 'WARN' };

  async function paidProject(files: object) {
    const provider = await testProvider(() => ({
      text: JSON.stringify(rubricReply(verdicts, RIGHT_ADD)),
      usage: { input: 100, output: 990 },
    }));
    const agents = { caller: shellAgent(`node -e "${CALL}"; ${FIX}; echo Done.`) };
    const config = {
      ...scriptedModel(provider),
      agents,
      defaults: { agents: ['caller'], models: ['scripted'], maxOutputTokens: 1000 },
    };
    return { provider, cli: testProject({ ...files, 'assay/config.json': config }, KEY_ENV) };
  }

  const checked = (name: string, usd: number, check = KEYLESS_CHECK) =>
    taskFiles(name, [check, `target_cost_usd: ${usd}`], ADDING_TASK);

  test('a tier that is projected over its cap is refused, and only a higher cap changes that', async () => {
    const { cli, provider } = await paidProject({ ...checked('a', 3), ...checked('b', 2.01) });
    const start = (...flags: string[]) => cli.assay('run', '--tier', 'quick', '--preflight-only', ...flags);

    expect(await start('--allow-partial')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/\$5\.01.*cap of \$5\.00/),
    });
    expect(await start('--budget', '6')).toMatchObject({ exitCode: 0 });
    expect(provider.requests).toEqual([]);
  });

  test('an unsound check is refused before any spend, with its file and field', async () => {
    const { cli, provider } = await paidProject(checked('a', 0, 'check: no-such-runner'));
    const { exitCode, stderr } = await cli.assay('run', '--tier', 'quick', '--yes');

    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/assay\/tasks\/quick\/a-spec\.md:2 {2}check: .*could not run[^]*no-such-runner/);
    expect(provider.requests).toEqual([]);
  });

  test('a tier halts at its cap and keeps the partial result, which a resume completes', async () => {
    const { cli, provider } = await paidProject({
      ...checked('a', 0),
      ...checked('b', 0),
      ...checked('c', 0),
    });
    const flags = ['--tier', 'quick', '--run-id', 'tight', '--concurrency', '1', ...BARE];

    expect((await cli.assay('run', ...flags, '--budget', '0.018')).exitCode).toBe(2);
    expect(canaryOf(cli, 'tight')).toMatchObject({
      status: 'halted',
      total_cost_usd: 0.01,
      summary: { passed: 1, failed: 0, unscored: 2 },
    });
    expect(provider.requests).toHaveLength(1);

    await cli.ok('resume', 'tight', '--budget', '1');
    expect(readJson(join(cli.root, '.assay/cost-log.json'))).toMatchObject([
      { pass_rate: 1, total_cost_usd: 0.03 },
    ]);
  });

  test('a spec with no check runs on the judge alone, and the report says so', async () => {
    const { cli } = await paidProject({
      '.claude/benchmarks/canary/quick/01-add-spec.md': '# Task: Add\n\nWrite add.',
    });
    const report = await cli.json<Report>(
      'run',
      '--tier',
      'quick',
      '--run-id',
      'judged',
      '--no-baseline',
      '--yes',
    );

    expect(report.warnings).toContainEqual(expect.stringContaining('the judge alone scores 01-add'));
    expect(cli.rows('judged')).toMatchObject([{ score: 0.73, metrics: { weighted_score: 0.73 } }]);
    expect(canaryOf(cli, 'judged').tasks).toMatchObject([
      { verdict: 'WARN', weighted_score: 0.73, cost_usd: 0.02 },
    ]);
  });
});

test('the shipped React task runs in a private copy too, and its packages stay out of the patch', async () => {
  const mount = scratchFolder();
  cpSync('config/tasks/quick/01-react-component/solution', mount, { recursive: true });
  const agents = { copier: shellAgent(`cp -R ${mount}/. . && npm test`, { mounts: [mount] }) };
  const cli = testProject({ 'assay/config.json': { agents, sandbox: { isolation: 'copy' } } });

  await cli.ok(
    'run',
    '--tier',
    'quick',
    '--only',
    '01-react-component',
    '--agents',
    'copier',
    '--run-id',
    'copy',
  );
  expect(cli.rows('copy')).toMatchObject([{ score: 1, isolation: 'copy', notes: [] }]);
});
