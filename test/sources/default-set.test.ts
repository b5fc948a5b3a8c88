import { expect, test } from '@jest/globals';
import { detectSource, sourceOf, withDefaultSet } from '../../lib/sources/table.js';
import { openProject } from '../../lib/storage/project/project.js';
import { questions } from '../support/samples.js';
import { scratchRepository } from '../support/scratch.js';

const QUESTIONS = { 'assay/questions/generated.json': questions(1) };
const WORK = {
  'assay/tasks/work/one-spec.md': '---\ncheck: test -f done\n---\n\nWrite done.\n',
  'assay/tasks/work/one/solution/done': '',
};

async function nameOfSet(files: object, set: string | undefined, flags = {}) {
  const project = await openProject({
    repo: scratchRepository({ ...files, 'assay/config.json': { defaults: { set } } }),
  });
  const options = withDefaultSet(flags, project);
  return (await detectSource(options, project).load(project, options)).source.name;
}

test("with init's configuration, a run takes the questions until the tasks are made", async () => {
  expect(await nameOfSet(QUESTIONS, 'work')).toBe('generated');
  expect(await nameOfSet({ ...QUESTIONS, ...WORK }, 'work')).toBe('work');
});

test('a flag wins over the default set, and with no default the questions still win', async () => {
  expect(await nameOfSet({ ...QUESTIONS, ...WORK }, 'work', { set: 'generated' })).toBe('generated');
  expect(await nameOfSet({ ...QUESTIONS, ...WORK }, 'work', { tier: 'quick' })).toBe('quick');
  expect(await nameOfSet({ ...QUESTIONS, ...WORK }, undefined)).toBe('generated');
});

test.each([
  [QUESTIONS, 'wrok', {}, 'There is no set or file "wrok"'],
  [QUESTIONS, undefined, { set: 'work' }, 'Make it with "assay generate --tasks 100"'],
  [{}, 'work', {}, 'tasks with "assay generate --tasks 100"'],
])('a set that is missing is named, and no other is run in its place', async (files, set, flags, message) => {
  await expect(nameOfSet(files, set, flags)).rejects.toThrow(message);
});

test("a report's command for a larger run stops when the set cannot grow", () => {
  const source = { kind: 'tasks' as const, name: 'work', caveats: [], details: {} };
  expect(sourceOf({ source }).enlarge?.(source, 64, { set: 'work' }).before).toBe(
    'assay generate --tasks 64 --set work --strict',
  );
});
