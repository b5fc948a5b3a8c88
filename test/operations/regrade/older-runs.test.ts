import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../../lib/base/package-paths.js';
import { openRun } from '../../../lib/engine/cell/open-run.js';
import { updateOutdatedGrades } from '../../../lib/operations/regrade/outdated-grades.js';
import { regradeRun } from '../../../lib/operations/regrade/regrade.js';
import { openProject, type Project } from '../../../lib/storage/project/project.js';
import { RunStore } from '../../../lib/storage/runs/run-store.js';
import { testProvider } from '../../support/project.js';
import type { Script } from '../../support/provider.js';
import { fact } from '../../support/questions.js';
import { scratchFolder, type Files } from '../../support/scratch.js';

const GAVE_UP = 'I could not determine this. I looked at src/answer.txt.';

/** The run that release 0.1.0 stored, with a non-answer to Q1 that it would have passed. Its set has only Q3 left. */
async function olderRun(files: Files = {}) {
  const checklist = [fact('f1', 'path', 'src/answer.txt')];
  const repo = scratchFolder({
    'assay/questions/sample.json': [
      { id: 'Q3', cls: 'lookup', prompt: 'Where is widget number 3 kept?', checklist },
    ],
    ...files,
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

const HOLDS = JSON.stringify({ verdicts: [{ holds: true, quote: '', by_absence: true }] });

/** The older run, in a project that has since gained a behaviour for a scripted judge. No key needs the judge. */
async function withJudgedBehaviour(script: Script) {
  const price = { input: 10, output: 10 };
  const provider = await testProvider(script, { price });
  const grader = { type: 'path', gt: 'src/answer.txt' };
  const { project, run } = await olderRun({
    'assay/questions/sample.json': [
      { id: 'Q3', cls: 'lookup', prompt: 'Where is widget number 3 kept?', grader },
    ],
    'assay/config.json': {
      providers: { judges: provider.config('openai-chat') },
      models: { referee: { provider: 'judges', price } },
      judge: { model: 'referee' },
      defaults: { concurrency: 1 },
      behaviours: [{ id: 'polite', judge: 'It insults nobody.' }],
    },
  });
  return { project, run, provider };
}

test('a dry run counts the attempts whose behaviours the judge would be asked about', async () => {
  const { project, run, provider } = await withJudgedBehaviour(() => HOLDS);

  expect(await regradeRun(project, run, { rejudge: true, dryRun: true })).toMatchObject({ judged: 2 });
  expect(provider.requests).toEqual([]);
  expect(await regradeRun(project, run, { rejudge: true })).toMatchObject({ judged: 2 });
});

test('a judge that is served at a dearer tier than planned is asked about no further cell', async () => {
  const body = {
    model: 'referee',
    service_tier: 'priority',
    choices: [{ index: 0, message: { role: 'assistant', content: HOLDS }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 10, completion_tokens: 10 },
  };
  const { project, run, provider } = await withJudgedBehaviour(() => ({ error: { status: 200, body } }));

  await expect(regradeRun(project, run, { rejudge: true })).rejects.toThrow("more than the run's price");
  expect(provider.requests).toHaveLength(1);
});
