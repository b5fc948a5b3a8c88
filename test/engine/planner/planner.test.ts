import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { packagePath } from '../../../lib/base/package-paths.js';
import { blocksOf } from '../../../lib/domain/blocks.js';
import type { Plan } from '../../../lib/domain/plan.js';
import type { RunOptions } from '../../../lib/domain/run-options.js';
import { planDifferences } from '../../../lib/engine/planner/differences.js';
import { planRun } from '../../../lib/engine/planner/planner.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { questions, sampleFiles, shellAgent } from '../../support/samples.js';
import {
  commit,
  git,
  scratchFolder,
  scratchRepository,
  writeFiles,
  type Files,
} from '../../support/scratch.js';

const base = { defaults: { agents: ['script'] }, agents: { script: shellAgent('true') }, arms: { grep: {} } };
const repository = (config: object = {}, files: Files = {}) =>
  scratchRepository({ ...sampleFiles(3, { ...base, ...config }), ...files });
const plan = async (repo: string, options: RunOptions = {}) =>
  (await planRun(await openProject({ repo }), options)).plan;

function snapshotOf(repo: string, { arms }: Plan, arm = 'grep'): string {
  return join(repo, '.assay/trees', arms[arm]?.subjects.repository?.snapshot ?? 'none');
}

const filesOf = (...args: Parameters<typeof snapshotOf>) => git(snapshotOf(...args), 'ls-files').split('\n');

describe('what an arm sees', () => {
  const setup = {
    'CLAUDE.md': 'rules',
    'src/AGENTS.md': 'more',
    '.claude/skills/a/SKILL.md': 'skill',
    'docs/a.md': 'docs',
  };

  it('never includes the key, old results, chat logs or excluded files', async () => {
    const files = {
      'my set.json': questions(1),
      'assay/results/old.json': '{}',
      'a/.specstory/chat.md': 'x',
      'notes/n': 'x',
    };
    const repo = repository({ sandbox: { exclude: ['notes'] } }, files);

    expect(filesOf(repo, await plan(repo, { set: join(repo, 'my set.json') }))).toEqual(['src/answer.txt']);
    expect(git(repo, 'status', '--porcelain')).toBe('');
  });

  it("never includes Assay's configuration, even in a folder named config", async () => {
    const repo = repository({}, { 'config/assay.json': base });
    const project = await openProject({ repo, config: join(repo, 'config/assay.json') });

    expect(filesOf(repo, (await planRun(project, {})).plan)).toEqual(['src/answer.txt']);
  });

  it('follows instructions, overlay, remove, inject and workspace', async () => {
    const arms = {
      grep: {},
      routed: { instructions: true },
      rules: { instructions: true, overlay: 'assay/overlays/new' },
      bare: { remove: ['docs/**'] },
      monolith: {
        allowedTools: [],
        workspace: 'empty',
        promptPrefix: 'Read on.',
        inject: ['CLAUDE.md', 'docs/**/*.md'],
      },
    };
    const set = [
      { ...questions(1)[0], provenance: { evidence: ['docs/a.md:1'] } },
      { ...questions(2)[1], provenance: { evidence: ['src/answer.txt'] } },
    ];
    const repo = repository(
      { arms },
      { ...setup, 'assay/overlays/new/CLAUDE.md': 'new rules', 'assay/questions/sample.json': set },
    );
    const planned = await plan(repo, { agents: ['api'], models: ['offline'] });

    expect(filesOf(repo, planned)).toEqual(['docs/a.md', 'src/answer.txt']);
    expect(filesOf(repo, planned, 'routed')).toEqual([...Object.keys(setup), 'src/answer.txt'].sort());
    expect(readFileSync(join(snapshotOf(repo, planned, 'rules'), 'CLAUDE.md'), 'utf8')).toBe('new rules');
    expect(filesOf(repo, planned, 'bare')).toEqual(['src/answer.txt']);
    expect(planned.arms.monolith?.subjects.repository).toMatchObject({
      snapshot: null,
      preamble: 'Read on.\n\n===== CLAUDE.md =====\nrules\n\n===== docs/a.md =====\ndocs\n\n',
    });
    expect(Object.values(planned.arms).map(({ unreachable }) => unreachable)).toEqual([
      [],
      [],
      [],
      ['Q1'],
      ['Q2'],
    ]);
  });

  it('differs only in the set-up under --against, which refuses identical ones', async () => {
    const repo = repository({}, setup);
    await expect(plan(repo, { against: 'HEAD' })).rejects.toThrow(/nothing to compare/);

    writeFiles(repo, { 'CLAUDE.md': 'edited', 'src/answer.txt': 'edited' });
    const planned = await plan(repo, { against: 'HEAD' });
    const read = (arm: string) =>
      ['CLAUDE.md', 'src/answer.txt'].map((path) =>
        readFileSync(join(snapshotOf(repo, planned, arm), path), 'utf8'),
      );

    expect([read('base'), read('current')]).toEqual([
      ['rules', 'widgets\n'],
      ['edited', 'widgets\n'],
    ]);
    expect(planned.reference).toBe('base');
    expect(planned.warnings).toEqual(['Uncommitted changes are not measured: src/answer.txt.']);
  });

  it('includes what sandbox.setup made, which runs once', async () => {
    const repo = repository({ sandbox: { setup: 'date +%N > made' } });
    const made = async () => readFileSync(join(snapshotOf(repo, await plan(repo)), 'made'), 'utf8');

    expect(await made()).toBe(await made());
    expect(existsSync(join(repo, 'made'))).toBe(false);
  });
});

describe('a plan is refused', () => {
  const leaky = [
    { ...questions(1)[0], leak_terms: ['secret term'], provenance: { evidence: ['src/answer.txt:1'] } },
  ];
  const withLeaky = { 'assay/questions/sample.json': leaky };

  it.each<[string, object, Files, RunOptions, RegExp]>([
    [
      'for a leak in a file',
      {},
      { ...withLeaky, 'notes.md': 'a\nSecret\nterm' },
      {},
      /notes\.md:2 {2}gives away question "Q1"/,
    ],
    [
      'for a leak in injected text',
      { arms: { grep: { promptPrefix: 'secret term' } } },
      withLeaky,
      {},
      /prompts of arm "grep":1/,
    ],
    [
      'for excluded evidence',
      { sandbox: { exclude: ['src/**'] } },
      withLeaky,
      {},
      /config\.json:\d+ .*would remove src\/answer\.txt/,
    ],
    [
      'for a misspelt tool',
      { arms: { grep: { allowedTools: ['Grpe'] } } },
      {},
      {},
      /config\.json:\d+ .*"Grpe"\.\nDid you mean "Grep"/,
    ],
    [
      'for a tool with no server',
      { arms: { grep: { allowedTools: ['mcp__a__b'] } } },
      {},
      {},
      /server of "mcp__a__b" is not in this arm/,
    ],
    [
      'for $backendTools with no backend',
      { arms: { grep: { allowedTools: ['$backendTools'] } } },
      {},
      {},
      /needs the arm to name its "backend"/,
    ],
    [
      'for a missing preflight file',
      { arms: { grep: { preflight: [{ type: 'file', path: 'x' }] } } },
      {},
      {},
      /x does not exist/,
    ],
    [
      'for an unset variable',
      { arms: { grep: { promptPrefix: '${NOT_SET}' } } },
      {},
      {},
      /arm "grep": the variable NOT_SET/,
    ],
    ['for an unknown arm', {}, {}, { arms: ['gerp'] }, /Did you mean "grep"/],
    ['for an unknown item', {}, {}, { only: ['Q9'] }, /--only: unknown item "Q9"/],
    ['for an unknown commit', {}, {}, { commit: '--all' }, /--commit: "--all" is not a commit/],
    ['for an agent with no model', {}, {}, { agents: ['api'] }, /api needs a model\. Pass --models/],
    ['past --max-cells', {}, {}, { maxCells: 8 }, /has 9 cells, and --max-cells is 8/],
  ])('%s', async (_why, config, files, options, message) => {
    await expect(plan(repository(config, files), options)).rejects.toThrow(message);
  });

  it('outside git, and before the first commit', async () => {
    const folder = scratchFolder(sampleFiles(1, base));
    await expect(plan(folder)).rejects.toThrow(/not in a git repository/);

    git(folder, 'init');
    await expect(plan(folder)).rejects.toThrow(/no commits yet/);
    expect(readdirSync(folder)).not.toContain('.assay');
  });
});

it('plans the same from a subfolder, a worktree and a shallow clone, and keeps LFS pointers', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 1\n`;
  const repo = repository();
  commit(repo, { '.gitattributes': '*.bin filter=lfs -text', 'big.bin': pointer });
  const elsewhere = join(scratchFolder(), 'a föld er');
  mkdirSync(elsewhere);
  git(repo, 'worktree', 'add', join(elsewhere, 'worktree'));
  git(elsewhere, 'clone', '--depth=1', `file://${repo}`, 'shallow');
  const planned = await plan(repo);

  for (const folder of [join(repo, 'src'), join(elsewhere, 'worktree'), join(elsewhere, 'shallow')]) {
    expect(planDifferences(planned, await plan(folder))).toEqual([]);
  }
  expect(readFileSync(join(snapshotOf(repo, planned), 'big.bin'), 'utf8')).toBe(pointer);
});

it('runs a shipped arm beside configured ones only when it is named', async () => {
  const repo = repository({ arms: { mine: {} } });

  expect(Object.keys((await plan(repo)).arms)).toEqual(['mine']);
  expect(Object.keys((await plan(repo, { arms: ['grep', 'mine'] })).arms)).toEqual(['grep', 'mine']);
});

it('interleaves arms in whole blocks, one repetition after another, in an order that the seed fixes', async () => {
  const planned = await plan(scratchRepository(sampleFiles(12, { ...base, arms: { a: {}, b: {} } })), {
    reps: 2,
  });
  const blocks = [...blocksOf(planned)];
  const part = (index: number) => blocks.map((block) => block.map((cell) => cell.split('~')[index]));

  expect(new Set(blocks.flat()).size).toBe(48);
  expect(part(0).every(([first, second]) => first === second)).toBe(true);
  expect(new Set(part(1).map(String))).toEqual(new Set(['a,b', 'b,a']));
  expect(part(4).flat().join('')).toBe('1'.repeat(24) + '2'.repeat(24));
  expect([...blocksOf(planned, 5)]).toEqual(blocks.slice(5));
  expect([...blocksOf({ ...planned, seed: planned.seed + 1 })]).not.toEqual(blocks);
});

it('names a changed commit, prompt or arm as what stops a resume, and nothing that cannot change a result', async () => {
  const repo = repository();
  const stored = await plan(repo);
  const changes = async (files: Files, options: RunOptions = {}) => {
    writeFiles(repo, { ...sampleFiles(3, base), ...files });
    return planDifferences(stored, await plan(repo, options));
  };

  expect(
    await changes(
      { 'assay/config.json': { ...base, arms: { grep: { label: 'New' } } } },
      { concurrency: 9, budget: 1 },
    ),
  ).toEqual([]);
  expect(
    await changes({
      'assay/config.json': { ...base, arms: { grep: { allowedTools: ['Read', 'Glob', 'Grep', 'Bash'] } } },
    }),
  ).toEqual([expect.stringMatching(/^arm › grep › tools was/)]);
  expect(
    await changes({
      'assay/questions/sample.json': [{ ...questions(1)[0], prompt: 'Why?' }, ...questions(3).slice(1)],
    }),
  ).toEqual([expect.stringMatching(/^item › Q1 › prompt was/)]);

  commit(repo, sampleFiles(3, base));
  expect(await changes({})).toEqual([expect.stringMatching(/^commit was/)]);
});

it('warns of a question whose facts are all optional, and still runs it', async () => {
  const checklist = [{ id: 'f1', must: false, match: { type: 'symbol', value: 'widgets' } }];
  const lax = { id: 'lax', cls: 'lookup', prompt: 'What is kept?', checklist };
  const repo = repository({}, { 'assay/questions/sample.json': [...questions(1), lax] });

  expect(await plan(repo)).toMatchObject({
    items: [{ id: 'Q1' }, { id: 'lax' }],
    warnings: [expect.stringContaining('Every fact of lax is optional')],
  });
  expect((await plan(repo, { only: ['Q1'] })).warnings).toEqual([]);
});

it("does not call a change to a backend's own code unmeasured", async () => {
  const server = packagePath('test', 'fixtures', 'notes-server.mjs');
  const mcp = { command: 'node', args: [server, 'serve'] };
  const mine = { mcp, build: ['node', server, 'build'], code: './tools/index' };
  const repo = repository({ backends: { mine }, arms: { mine: { backend: 'mine' } } });

  writeFiles(repo, { 'tools/index/rank.js': 'new' });
  expect((await plan(repo)).warnings).toEqual([]);

  writeFiles(repo, { 'tools/index.md': 'new' });
  expect((await plan(repo)).warnings).toEqual(['Uncommitted changes are not measured: tools/index.md.']);
});

it('points out a class that is typed in two ways', async () => {
  const [first, second] = questions(2);
  const repo = repository({}, { 'assay/questions/sample.json': [first, { ...second, cls: 'Lookup ' }] });

  expect((await plan(repo)).warnings).toEqual([
    expect.stringContaining('"lookup" and "Lookup " are counted'),
  ]);
});
