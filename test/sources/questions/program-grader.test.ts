import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import type { Item } from '../../../lib/domain/item.js';
import { verifySet } from '../../../lib/operations/verify/verify.js';
import { questionGrader } from '../../../lib/sources/questions/grader.js';
import { loadSet } from '../../../lib/sources/questions/load.js';
import { programContext } from '../../../lib/sources/questions/programs.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { writeFiles, type Files } from '../../support/files.js';
import { scratchRepository } from '../../support/scratch.js';

const MODULE = 'assay/extensions/mine.ts';

/** A repository with one question, and the means to load and to grade it as it is on disk at the time. */
function repository(grader: object, files: Files, fields: object = {}) {
  const root = scratchRepository({
    'assay/config.json': { extensions: MODULE in files ? [MODULE] : [] },
    'assay/questions/own.json': [{ id: 'Q1', cls: 'lookup', prompt: 'Where?', grader, ...fields }],
    ...files,
  });

  async function load() {
    const project = await openProject({ repo: root });
    const { items, keyPaths } = await loadSet(project, 'own');
    const [item] = items as [Item];
    const grade = (answer: string) =>
      questionGrader.grade(
        { item, answer, patch: null, transcript: [] },
        { judge: null, ...programContext(project) },
      );
    return { project, item, keyPaths, grade };
  }
  return { root, load };
}

const NODE_GRADER = {
  'tools/grade.mjs': `import { readFileSync } from 'node:fs';
    import { scoreOf } from './parts/score.mjs';
    const given = JSON.parse(readFileSync(0, 'utf8'));
    console.log(JSON.stringify({ score: scoreOf(given.answer), detail: JSON.stringify(given) }));`,
  'tools/parts/score.mjs': "export const scoreOf = (answer) => (answer.includes('right') ? 1 : 0.25);",
};
const COMMAND = { type: 'command', command: ['node', 'tools/grade.mjs'] };

it('gives a command the item and the answer as they are, and takes its score', async () => {
  const grader = { ...COMMAND, gt: 'a.js', options: { depth: 2 } };
  const { grade } = await repository(grader, NODE_GRADER).load();
  const answer = '$(touch x) "right"\n\u0000é';

  const { score, passed, grade_detail } = await grade(answer);
  expect([score, passed]).toEqual([1, true]);
  expect(JSON.parse(grade_detail ?? '')).toEqual({
    item: { id: 'Q1', cls: 'lookup', prompt: 'Where?', gt: ['a.js'], options: { depth: 2 }, evidence: [] },
    answer,
  });
  expect(await grade('other')).toMatchObject({ score: 0.25, passed: false });
});

it('grades with the files as they were stored, and has another key once one of them is edited', async () => {
  const { root, load } = repository(COMMAND, NODE_GRADER);
  const before = await load();
  expect((await load()).item).toEqual(before.item);

  writeFiles(root, { 'tools/parts/score.mjs': 'export const scoreOf = () => 0.5;' });
  const after = await load();

  expect(after.item.key).not.toEqual(before.item.key);
  expect([(await before.grade('other')).score, (await after.grade('other')).score]).toEqual([0.25, 0.5]);
});

it('hides the script from agents, and no other file that the command uses', async () => {
  const { root, load } = repository(
    { ...COMMAND, files: ['README.md'] },
    { ...NODE_GRADER, 'README.md': 'Hello.' },
  );
  const { keyPaths } = await load();

  expect(keyPaths.filter((path) => !path.startsWith(join(root, 'assay')))).toEqual([
    join(root, 'tools/grade.mjs'),
  ]);
});

it('runs an executable with the folders that it lists, and with no key', async () => {
  const script = '#!/bin/sh\n[ -z "$PLANTED_KEY" ] && cat "my data/score.json"';
  const { root, load } = repository(
    { type: 'command', command: ['./grade.sh'], files: ['my data'] },
    { 'grade.sh': script, 'my data/score.json': { score: 0.5, passed: true, metrics: { depth: 3 } } },
  );
  chmodSync(join(root, 'grade.sh'), 0o755);
  process.env.PLANTED_KEY = 'secret';

  expect(await (await load()).grade('any')).toMatchObject({
    score: 0.5,
    passed: true,
    metrics: { depth: 3 },
  });
});

it('lets a forbidden fact outweigh the program', async () => {
  const forbidden = [{ id: 'old', match: { type: 'any-of', value: ['Redis'] } }];
  const { grade } = await repository(COMMAND, NODE_GRADER, { forbidden }).load();

  expect(await grade('The right one is Redis.')).toMatchObject({ score: 0, hallucinated: true });
});

it('has verify try the program on the examples', async () => {
  const examples = { right: ['right', 'correct'], wrong: ['not right'] };
  const { project } = await repository(COMMAND, NODE_GRADER, { examples }).load();
  const { findings } = await verifySet(project, { backends: false });

  expect(findings.filter(({ item }) => item === 'Q1').map(({ message }) => message)).toEqual([
    expect.stringContaining('rejects the right example "correct"'),
    expect.stringContaining('accepts the wrong example "not right"'),
  ]);
});

it('bundles a TypeScript extension with its packages and data, and lets it print', async () => {
  const { root, load } = repository(
    { type: 'mine' },
    {
      [MODULE]: `import halve from 'halve';
        import data from './data.json';
        console.log('{"score": 1}');
        setInterval(() => undefined, 1000);
        export const graders = { mine: new (class { grade = async (): Promise<object> => ({ score: halve(data.top) }) })() };`,
      'assay/extensions/data.json': { top: 0.5 },
      'node_modules/halve/index.js': "require('node:os'); module.exports = (value) => value / 2;",
    },
  );
  const { grade } = await load();
  rmSync(join(root, 'node_modules'), { recursive: true });

  expect(await grade('any')).toMatchObject({ score: 0.25 });
});

it('loads CommonJS that looks at its own path, and makes an SDK client as it is imported', async () => {
  const { load } = repository(
    { type: 'mine' },
    {
      'assay/config.json': { extensions: ['assay/mine.cjs'] },
      'assay/mine.cjs': `require('node:assert').ok(__filename.startsWith(__dirname) && process.env.OPENAI_API_KEY);
        module.exports = { graders: { mine: { grade: () => ({ score: 0.5 }) } } };`,
    },
  );

  expect(await (await load()).grade('any')).toMatchObject({ score: 0.5 });
});

it("runs a virtual environment's interpreter where it is, and a linked script beside its imports", async () => {
  const { root, load } = repository(
    { type: 'command', command: ['.venv/bin/run', 'link.mjs'] },
    {
      ...NODE_GRADER,
      '.venv/bin/run': '#!/bin/sh\n[ -f "$(dirname "$0")/../package" ] && exec node "$@"',
      '.venv/package': '',
    },
  );
  chmodSync(join(root, '.venv/bin/run'), 0o755);
  symlinkSync('tools/grade.mjs', join(root, 'link.mjs'));

  expect(await (await load()).grade('right')).toMatchObject({ score: 1 });
});
