import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import type { GeneratedSet } from '../../lib/operations/generate-tasks/generate-set.js';
import { trippedGates } from '../../lib/results/analysis/gates.js';
import type { Report } from '../../lib/results/analysis/report.js';
import { readSpec } from '../../lib/sources/tasks/spec.js';
import { Cli } from '../support/cli.js';
import { testProject } from '../support/project.js';
import { questions, shellAgent } from '../support/samples.js';
import { atEnd, git, scratchFolder, writeFiles } from '../support/scratch.js';
import { projectWithHistory } from '../support/task-history.js';

const { root, lone, squash, merge } = projectWithHistory();
const cli = new Cli(root, scratchFolder());
atEnd(() => cli.assay('down'));

const folder = join(root, 'assay/tasks/work');
let first: GeneratedSet;
let second: GeneratedSet;

beforeAll(async () => {
  first = await cli.json('generate', '--tasks', '2');
  second = await cli.json('generate', '--tasks', '5');
});

function specOf(commit: string) {
  const id = [...first.kept, ...second.kept].find(
    (task) => task.commit === commit && task.origin === 'history',
  )?.id;
  return readSpec(join(folder, `${id ?? ''}-spec.md`));
}

test('makes the newest changes into tasks, and then adds older ones and planted bugs to the set', () => {
  expect(first.kept.map(({ commit }) => commit).sort()).toEqual([merge, squash].sort());
  expect([second.present, second.kept.map(({ origin }) => origin)]).toEqual([
    2,
    ['history', 'mutation', 'mutation'],
  ]);
  expect(second.dropped.map(({ reason }) => reason).sort()).toEqual([
    'it adds or changes no test',
    'it has no parent in this clone',
  ]);
});

test('writes one file for each task, and nothing else in the checkout', () => {
  expect(readdirSync(folder).map((name) => name.endsWith('-spec.md'))).toEqual(Array(5).fill(true));
  expect(git(root, 'status', '--porcelain')).toBe('?? assay/');
});

test('lists the tests that must start and stay passing, and leaves out one that always fails', async () => {
  expect((await specOf(lone)).fields).toMatchObject({
    check: expect.stringMatching(/^node --test .* test\/add.test.js$/),
    fail_to_pass: ['add refuses a text', 'add refuses another', 'add works'],
    pass_to_pass: ['was right before'],
  });
});

test("a prompt has the change's purpose and its new names, and not the fix", async () => {
  const [{ body }, merged] = [await specOf(squash), await specOf(merge)];

  expect(body).toMatch(/^# Task: maths: subtract\n\nPeople owe money\.\n\n## Examples/);
  expect(body).toContain(
    '- The new file `lib/subtract.js`.\n- `exports.subtract = function (left, right)`, in `lib/subtract.js`.',
  );
  expect(body).not.toMatch(/valueOf|wip|Co-authored|#7/);
  expect(merged.title).toBe('Multiply numbers');
});

test('solution scores 1 and nothing scores 0, in two classes, with the size of each patch', async () => {
  const report = await cli.json<Report>(
    'run',
    '--set',
    'work',
    '--agents',
    'solution,nothing',
    '--reps',
    '1',
    '--run-id',
    'controls',
  );
  const [solution, nothing] = report.groups;

  expect(solution?.metrics).toMatchObject({
    score: { mean: 1, n: 5 },
    footprint: { mean: 1 },
    files_changed: { mean: 1 },
  });
  expect(nothing?.metrics).toMatchObject({ score: { mean: 0, n: 5 }, lines_changed: { mean: 0 } });
  expect(
    cli
      .rows('controls')
      .map(({ cls }) => cls)
      .sort(),
  ).toEqual([...Array<string>(6).fill('history'), ...Array<string>(4).fill('mutation')]);
  expect(report.comparisons).toContainEqual(
    expect.objectContaining({ metric: 'lines_changed', class: null, mean_a: 0 }),
  );
});

test('a task that regresses is listed and trips no gate, and a set that is too small for a verdict is refused', async () => {
  const flags = ['--set', 'work', '--agents', 'solution,nothing', '--reps', '1', '--limit', '1'];
  const report = await cli.json<Report>('run', ...flags, '--run-id', 'one');
  const gated = await cli.assay('run', ...flags, '--fail-on', 'worse');

  expect(report.regressions).toMatchObject([{ listed_only: true }]);
  expect(trippedGates(report, { failOn: 'worse' })).toEqual([]);
  expect([gated.exitCode, gated.stderr]).toEqual([1, expect.stringContaining('could never trip')]);
});

test('a run that reports no tests does not pass', async () => {
  const config = join(
    scratchFolder({
      'config.json': { agents: { quitter: shellAgent('mkdir -p lib; echo "process.exit(0)" > lib/add.js') } },
    }),
    'config.json',
  );
  await cli.ok(
    'run',
    '--config',
    config,
    '--set',
    'work',
    '--agents',
    'quitter',
    '--reps',
    '1',
    '--only',
    (await specOf(lone)).name,
    '--run-id',
    'quit',
  );

  expect(cli.rows('quit')).toMatchObject([{ outcome: 'ok', score: 0 }]);
});

test('verify proves a set, and names the field of each task that does not hold', async () => {
  const { path } = await specOf(lone);
  const text = readFileSync(path, 'utf8');
  const edited = scratchFolder({
    'a-spec.md': text,
    'b-spec.md': text.replace('  - add works', '  - was right before'),
    'c-spec.md': text.replace('  - add works', '  - add is renamed'),
  });
  const { exitCode, stdout } = await cli.assay('verify', '--set', edited);

  expect([exitCode, stdout.split('\n')]).toEqual([
    1,
    [
      expect.stringMatching(/b-spec.md:\d+ .*did not pass|b-spec.md:\d+ .*passes with no change/),
      expect.stringMatching(/c-spec.md:\d+ .*"add is renamed"/),
      expect.stringContaining('3 tasks, 2 errors'),
    ],
  ]);
});

test('a shallow clone is told what to fetch', async () => {
  const shallow = new Cli(join(scratchFolder(), 'clone'), scratchFolder());
  git(root, 'clone', '--quiet', '--depth=1', `file://${root}`, shallow.root);

  expect((await shallow.assay('run', '--set', folder, '--agents', 'nothing')).stderr).toMatch(
    /-spec.md:\d+ .*git fetch --unshallow/,
  );
  expect((await shallow.assay('generate', '--tasks', '1', '--from', 'history')).stderr).toContain(
    'git fetch --unshallow',
  );
});

test('says when the repository runs out, which fails only the command that a report gives', async () => {
  const flags = ['generate', '--tasks', '50', '--from', 'history'];
  const [usual, strict] = [await cli.assay(...flags), await cli.assay(...flags, '--strict')];

  expect([usual.exitCode, strict.exitCode]).toEqual([0, 1]);
  expect(usual.stdout).toContain('That is short of 50');
  expect((await cli.ok('generate', '--tasks', '5', '--strict')).stdout).not.toContain('short of');
});

test('a set is no tier, and a question set wins a clash of names', async () => {
  const plan = async (...flags: string[]) =>
    (await cli.ok('run', '--agents', 'nothing', '--preflight-only', '--limit', '1', ...flags)).stdout;
  expect(await plan('--tier', 'quick')).toContain('quick');
  expect(await plan()).toContain('work');
  expect((await cli.assay('run', '--set', 'wrok')).stderr).toContain('Did you mean "work"?');

  writeFiles(root, { 'assay/questions/work.json': questions(1) });
  const refused = await cli.assay('run', '--set', 'work', '--agents', 'solution');
  const clash = await cli.assay('generate', '--tasks', '1');
  rmSync(join(root, 'assay/questions'), { recursive: true });

  expect([refused.stderr, clash.stderr]).toEqual([
    expect.stringContaining('no solution for it to apply'),
    expect.stringContaining('a question set is named "work"'),
  ]);
});

test.each([
  [['--from', 'histroy'], 'Did you mean "history"?'],
  [['--set', '../x'], 'cannot name a folder'],
  [['--check', 'true'], 'give --check-report'],
  [['--model', 'claude-sonnet-4-6'], '--budget'],
])('refuses %j', async (flags, message) => {
  const { exitCode, stderr } = await testProject({ a: '' }).assay('generate', '--tasks', '1', ...flags);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message)]);
});
