import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../../lib/base/package-paths.js';
import { openRun } from '../../../lib/engine/cell/open-run.js';
import { updateOutdatedGrades } from '../../../lib/operations/regrade/outdated-grades.js';
import { regradeRun } from '../../../lib/operations/regrade/regrade.js';
import { openProject, type Project } from '../../../lib/storage/project/project.js';
import { RunStore } from '../../../lib/storage/runs/run-store.js';
import { fact } from '../../support/questions.js';
import { scratchFolder } from '../../support/scratch.js';

const GAVE_UP = 'I could not determine this. I looked at src/answer.txt.';

/** The run that release 0.1.0 stored, with a non-answer to Q1 that it would have passed. Its set has only Q3 left. */
async function olderRun() {
  const checklist = [fact('f1', 'path', 'src/answer.txt')];
  const repo = scratchFolder({
    'assay/questions/sample.json': [
      { id: 'Q3', cls: 'lookup', prompt: 'Where is widget number 3 kept?', checklist },
    ],
  });
  cpSync(packagePath('test', 'fixtures', 'releases', '0.1.0', 'run'), join(repo, '.assay/runs/sample'), {
    recursive: true,
  });

  const project = await openProject({ repo });
  const run = new RunStore(project, 'sample');
  const row = await run.rows.of('Q1~grep~caller~scripted~1');
  if (row) await run.rows.add({ ...row, answer: GAVE_UP });
  return { project, run };
}

const regrade = (project: Project, run: RunStore) => regradeRun(project, run, {});
const update = async (project: Project, run: RunStore) =>
  updateOutdatedGrades(await openRun(run, project.root), new AbortController().signal);

test.each([
  ['a regrade', regrade],
  ['the first step of a resume', update],
])("%s gives every answer of a run from 0.1.0 today's grade, once and at no cost", async (_, gradeAgain) => {
  const { project, run } = await olderRun();
  const { spend } = await run.spend();

  await gradeAgain(project, run);
  await gradeAgain(project, run);

  const rows = (await run.rows.all()).toSorted((a, b) => a.id.localeCompare(b.id));
  expect(rows).toMatchObject([
    { score: 0, grader_version: 2, answer: GAVE_UP },
    { outcome: 'no_result' },
    { score: 1, grader_version: 2 },
  ]);
  expect(run.rows.length).toBe(6);
  expect((await run.spend()).spend).toEqual(spend);
});
