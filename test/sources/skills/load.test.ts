import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { RunOptions } from '../../../lib/domain/run-options.js';
import { chooseArms } from '../../../lib/engine/planner/choose-arms.js';
import { prepareSnapshots } from '../../../lib/engine/planner/snapshots.js';
import { listFolder } from '../../../lib/runtime/sandbox/subject-files.js';
import { detectSource } from '../../../lib/sources/table.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { treeFolder } from '../../../lib/storage/runs/trees.js';
import { described } from '../../support/rich-setup.js';
import { markdown, SAMPLE_PLUGIN } from '../../support/sample-plugin.js';
import { commit, scratchRepository, type Files } from '../../support/scratch.js';

const SKILL = { 'skills/notes/SKILL.md': described('notes', 'notes') };
const evals = (...cases: object[]) => ({ ...SKILL, 'skills/notes/evals/evals.json': { evals: cases } });

async function load(files: Files | string, options: RunOptions) {
  const project = await openProject({ repo: typeof files === 'string' ? files : scratchRepository(files) });
  return { project, loaded: await detectSource(options, project).load(project, options) };
}

test('the arm without a linked skill has no trace of it, and neither arm has its cases', async () => {
  const root = scratchRepository({
    ...evals({
      prompt: 'Go',
      assertions: [{ description: 'It went.' }],
      files: ['evals/files/in.txt', 'SKILL.md'],
    }),
    'skills/notes/evals/files/in.txt': 'input',
    '.claude/skills/other/SKILL.md': described('other', 'other'),
  });
  symlinkSync('../../skills/notes', join(root, '.claude/skills/notes'));
  const head = commit(root, {});
  const options = { skill: '.claude/skills/notes', agents: ['codex'] };
  const { project, loaded } = await load(root, options);
  const { arms } = await chooseArms(project, loaded, options, head);

  const { prepared } = await prepareSnapshots({ project, loaded, commit: head }, arms);
  const trees = prepared.map(({ snapshots }) =>
    treeFolder(project, Object.values(snapshots.subjects)[0]?.snapshot ?? ''),
  );
  const paths = await Promise.all(
    trees.map(async (tree) => (await listFolder(await tree)).map(({ path }) => path).sort()),
  );
  const shared = ['.claude/skills/other/SKILL.md', 'evals/files/in.txt'];
  expect(paths).toEqual([shared, ['.agents/skills/notes/SKILL.md', ...shared]]);
});

test.each(['cases.json', '.claude/skills/notes/cases.json'])(
  'no arm can read the cases in --set %s',
  async (set) => {
    const root = scratchRepository({
      '.claude/skills/notes/SKILL.md': described('notes', 'notes'),
      [set]: [{ prompt: 'Go', expectations: ['It went.'] }],
    });
    const head = commit(root, { 'a.txt': 'a' });
    const options = { skill: '.claude/skills/notes', set, agents: ['claude'] };
    const { project, loaded } = await load(root, options);
    const { arms } = await chooseArms(project, loaded, options, head);

    const { prepared } = await prepareSnapshots({ project, loaded, commit: head }, arms);
    const trees = prepared.flatMap(({ snapshots }) => Object.values(snapshots.subjects));
    const files = await Promise.all(
      trees.map(async ({ snapshot }) => listFolder(await treeFolder(project, snapshot ?? ''))),
    );
    expect(files.map((each) => each.map(({ path }) => path).sort())).toEqual([
      ['a.txt'],
      ['.claude/skills/notes/SKILL.md', 'a.txt'],
    ]);
  },
);

test('a case that says whether it should trigger the skill is still a case', async () => {
  const cases = [{ question: 'Go', ground_truth: 'It went.', should_trigger: false }];
  const { loaded } = await load(
    { ...SKILL, 'skills/notes/evals/evals.json': cases },
    { skill: 'skills/notes' },
  );
  expect(loaded.items).toMatchObject([{ cls: 'eval', behaviours: [{ skill: 'notes', never: true }] }]);
});

test("a skill's case that cannot be run is named and counted", async () => {
  const files = evals(
    { id: 1, prompt: 'Go', expected_output: 'It went.' },
    { id: 2, prompt: 'Go' },
    { id: 3, prompt: 'Go', expectations: ['a'], files: ['../../secret.txt'] },
  );
  const { items, source } = (await load({ ...files, 'secret.txt': 'x' }, { set: 'skills/notes/evals' }))
    .loaded;

  expect(items.map(({ id }) => id)).toEqual(['eval-1']);
  expect(source.caveats).toEqual([
    expect.stringMatching(/2 of 3 cases. eval-2 has no expectation.*eval-3 needs the file/),
  ]);
});

test.each<[Files, RegExp]>([
  [
    { 'kit/evals/wrong/case.yaml': 'context:\n  history_file: a.jsonl\n' },
    /wrong needs context.history_file/,
  ],
  [
    { 'kit/evals/wrong/mocks/tracker/create.md': markdown({ type: 'agent' }) },
    /wrong needs a model to play the mock tracker\/create/,
  ],
  [
    { 'kit/evals/wrong/graders/new.md': markdown({ type: 'vibes' }) },
    /wrong has a grader of the unknown type "vibes"/,
  ],
  [
    { 'kit/evals/wrong/case.yaml': 'context:\n  scaffold_script: ../../../a.sh\n', 'a.sh': '' },
    /wrong needs the file/,
  ],
])("a plugin's case with %j is named and counted", async (files, caveat) => {
  const { items, source } = (await load({ ...SAMPLE_PLUGIN, ...files }, { plugin: 'kit' })).loaded;
  expect([items.map(({ id }) => id), source.caveats]).toEqual([
    ['turns', 'own', 'work'],
    [expect.stringMatching(caveat)],
  ]);
});

test.each<[Files, RunOptions, RegExp]>([
  [SKILL, { skill: 'skills' }, /there is no .*skills\/SKILL.md/],
  [SKILL, { skill: 'skills/notes' }, /has no cases/],
  [SKILL, { skill: 'skills/notes', tier: 'quick' }, /Give only one/],
  [evals({ id: 2, prompt: 'Go' }, { prompt: 'Stop' }), { skill: 'skills/notes' }, /two cases would be "2"/],
  [evals({ id: 1 }), { skill: 'skills/notes' }, /evals.json:3 .*Add a "prompt"/],
  [
    { ...SKILL, 'skills/notes/evals/t.json': [{ query: 'Go', should_trigger: 'true' }] },
    { skill: 'skills/notes' },
    /t.json:4 .*Remove the quotes/,
  ],
  [
    { ...SAMPLE_PLUGIN, 'kit/evals/own/graders/found.md': markdown({ type: 'regex', pattern: '(?i)a' }) },
    { plugin: 'kit' },
    /found.md:3 {2}pattern: Invalid/,
  ],
  [
    { ...SAMPLE_PLUGIN, 'kit/evals/own/prompt.md': markdown({ max_turn: 3 }, 'Go') },
    { plugin: 'kit' },
    /prompt.md:2 .*\nDid you mean "max_turns"/,
  ],
])('bad input is refused with its place (%#)', async (files, options, message) => {
  await expect(load(files, options)).rejects.toThrow(message);
});
