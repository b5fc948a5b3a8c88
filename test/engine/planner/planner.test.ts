import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { packagePath } from '../../../lib/base/package-paths.js';
import { blocksOf } from '../../../lib/domain/blocks.js';
import type { RunOptions } from '../../../lib/domain/run-options.js';
import { planDifferences } from '../../../lib/engine/planner/differences.js';
import { questions, sampleFiles } from '../../support/samples.js';
import {
  commit,
  git,
  scratchFolder,
  scratchRepository,
  writeFiles,
  type Files,
} from '../../support/scratch.js';
import { base, plan, repository, snapshotOf } from './rig.js';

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
    ['for an unknown reference', { reference: 'gerp' }, {}, {}, /reference: unknown arm "gerp"/],
    [
      'for a prediction about an unknown arm',
      { predictions: [{ a: 'grep', b: 'gerp', expect: 'better' }] },
      {},
      {},
      /predictions\.0: unknown arm "gerp"/,
    ],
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

it('takes a shipped arm as the reference and in a prediction, beside configured ones', async () => {
  const predictions = [{ a: 'mine', b: 'grep', expect: 'better' }];
  const repo = repository({ arms: { mine: {} }, reference: 'grep', predictions });

  expect(await plan(repo, { arms: ['mine', 'grep'] })).toMatchObject({ reference: 'grep', predictions });
  expect(await plan(repo)).toMatchObject({ reference: 'mine', predictions: [] });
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

it('warns of a new file that git is configured not to show', async () => {
  const repo = repository();
  git(repo, 'config', 'status.showUntrackedFiles', 'no');
  writeFiles(repo, { 'new.txt': 'new' });

  expect((await plan(repo)).warnings).toEqual(['Uncommitted changes are not measured: new.txt.']);
});

it('points out a class that is typed in two ways', async () => {
  const [first, second] = questions(2);
  const repo = repository({}, { 'assay/questions/sample.json': [first, { ...second, cls: 'Lookup ' }] });

  expect((await plan(repo)).warnings).toEqual([
    expect.stringContaining('"lookup" and "Lookup " are counted'),
  ]);
});
