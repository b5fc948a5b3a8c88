import { expect, test } from '@jest/globals';
import { taskGrader } from '../../../lib/sources/tasks/grader.js';
import { loadTier } from '../../../lib/sources/tasks/load.js';
import type { Tier } from '../../../lib/sources/tasks/tiers.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { scratchRepository, type Files } from '../../support/scratch.js';
import { ADDING_TASK, taskFiles } from '../../support/task-bench.js';

async function load(files: Files, tier: Tier = 'quick') {
  return loadTier(await openProject({ repo: scratchRepository(files) }), tier);
}

const TWO_TIERS = {
  ...taskFiles('01-small', ['check: "true"', 'target_seconds: 400', 'target_cost_usd: 0.4'], ADDING_TASK),
  'assay/tasks/full/02-heavy-spec.md': 'Build it all.',
};

test('the quick tier leaves the heavy task out, and is capped at $5', async () => {
  const { items, defaults } = await load(TWO_TIERS);

  expect(items).toMatchObject([
    { id: '01-small', label: 'Do 01-small', minTimeoutMs: 800_000, targetCostUsd: 0.4 },
  ]);
  expect(items[0]?.prompt).toBe('# Task: Do 01-small\n\nMake add add.');
  expect(defaults).toEqual({ arms: ['project'], reps: 1, budgetUsd: 5 });
});

test('the full tier holds both, and says which task only the judge can score', async () => {
  const { items, defaults, source } = await load(TWO_TIERS, 'full');

  expect(items.map((item) => taskGrader.judging(item))).toEqual(['never', 'required']);
  expect(source.caveats).toEqual([expect.stringContaining('the judge alone scores 02-heavy.')]);
  expect(defaults?.budgetUsd).toBe(30);
});

test('a misnamed spec among others is pointed out', async () => {
  const { source } = await load({
    ...TWO_TIERS,
    'assay/tasks/quick/03-lost.md': '',
    'assay/tasks/quick/README.md': '',
  });
  expect(source.caveats).toEqual([expect.stringContaining('quick/03-lost.md is not run')]);
});

test.each<[string, string[], Files, RegExp]>([
  ['a misspelt key', ['chek: x'], {}, /a-spec\.md:2 {2}unknown key "chek".\nDid you mean "check"/],
  ['broken YAML', ['check: [x'], {}, /a-spec\.md:2 {2}this is not valid YAML/],
  [
    'words for a number',
    ['tier: quick', 'target_seconds: soon'],
    {},
    /:3 {2}target_seconds: expected number/,
  ],
  ['an unknown preset', ['rubric_preset: backend-apy'], {}, /rubric_preset: .*\nDid you mean "backend-api"/],
  ['checks laid outside', ['check: x', 'checks_at: a/../../b'], ADDING_TASK, /checks_at: give a path inside/],
  ['a check with no solution', ['check: x'], {}, /check: .*a\/solution\//],
  ['checks with no command', [], ADDING_TASK, /check: this is missing/],
  ['a report with no check', ['check_report: r.xml'], {}, /check_report: this does nothing without a check/],
  ['an unknown commit', ['commit: --all'], {}, /commit: this repository has no commit "--all"/],
  ['a commit and a fixture', ['commit: HEAD'], { 'fixture/a': '' }, /commit: the task also has a\/fixture\//],
  ['a package that Assay lacks', ['packages: [reactt]'], {}, /packages: .*\nDid you mean "react"/],
  [
    'packages that are not installed',
    ['packages: project'],
    {},
    /packages: the repository has no node_modules/,
  ],
])('refuses %s, naming the file and field', async (_name, frontMatter, files, message) => {
  await expect(load(taskFiles('a', frontMatter, files))).rejects.toThrow(message);
});

test.each<[string, Files, RegExp]>([
  ['front matter that never ends', { 'assay/tasks/quick/a-spec.md': '---\ncheck: x\nDo it.' }, /never ends/],
  ['an empty spec', { 'assay/tasks/quick/a-spec.md': '' }, /the spec has no text/],
  [
    'a misnamed spec, and does not run the shipped tasks instead',
    { 'assay/tasks/a.md': 'x' },
    /has no tasks/,
  ],
  [
    'one name in both tiers',
    { ...taskFiles('a', []), 'assay/tasks/full/a-spec.md': 'x' },
    /also has a task "a"/,
  ],
])('refuses %s', async (_name, files, message) => {
  await expect(load(files, 'full')).rejects.toThrow(message);
});

test('a spec whose extension is in capitals is run', async () => {
  const { items, source } = await load({ 'assay/tasks/quick/01-loud-spec.MD': 'Build it.' });

  expect(items).toMatchObject([{ id: '01-loud' }]);
  expect(source.caveats).not.toContainEqual(expect.stringContaining('is not run'));
});
