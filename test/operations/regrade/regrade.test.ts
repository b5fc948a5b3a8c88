import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { importAnswers } from '../../../lib/operations/import-answers/import-answers.js';
import { regradeRun, type RegradeOptions } from '../../../lib/operations/regrade/regrade.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { RunStore } from '../../../lib/storage/runs/run-store.js';
import { Cli } from '../../support/cli.js';
import { testProvider } from '../../support/project.js';
import type { Script } from '../../support/provider.js';
import { fact } from '../../support/questions.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

const SET = 'assay/questions/core.json';
const asking = (symbol: string, desc = 'names it') => ({
  id: 'L1',
  cls: 'lookup',
  prompt: 'Which?',
  checklist: [fact('f1', 'symbol', symbol, { desc })],
});
const byRubric = (rubric: string) => ({
  id: 'L1',
  cls: 'arch',
  prompt: 'Why?',
  grader: { type: 'llm', rubric },
});
const AGREES = JSON.stringify({ facts: { f1: true }, score: 1 });

/** A folder with one question and one answer to it, `beta`, and a scripted judge. */
async function setUp(question: object, script: Script = () => AGREES) {
  const price = { input: 10, output: 10 };
  const provider = await testProvider(script, { price });
  const config = {
    providers: { local: provider.config('openai-chat') },
    models: { referee: { provider: 'local', price } },
    judge: { model: 'referee' },
  };
  const answers = JSON.stringify({ id: 'L1', arm: 'secret-arm', answer: 'beta' });
  const repo = scratchFolder({
    [SET]: [question],
    'assay/config.json': config,
    answers,
    '.assay/.gitignore': '*',
  });

  const project = await openProject({ repo });
  const run = () => new RunStore(project, 'first');
  await importAnswers(project, { answers: join(repo, 'answers'), runId: 'first' });

  return {
    provider,
    run,
    cli: new Cli(repo, scratchFolder()),
    fix: (regraded: object) => writeFiles(repo, { [SET]: [regraded] }),
    regrade: (options: RegradeOptions = {}) => regradeRun(project, run(), options),
    row: async () => (await run().rows.all())[0],
  };
}

test('a corrected key changes the grade, and the earlier grade and plan are kept', async () => {
  const { fix, regrade, run, row, cli } = await setUp(asking('alpha'));
  fix(asking('beta'));

  const { stdout } = await cli.ok('regrade', '--dry-run');
  expect(stdout).toBe(
    'L1~secret-arm~imported~imported~1  0.00 -> 1.00\nWould change 1 of 1 grade in run first.',
  );
  expect(await row()).toMatchObject({ score: 0 });

  await regrade();
  expect((await regrade()).changes).toEqual([]);

  const scores = [];
  for await (const [{ score }] of run().rows.history()) scores.push(score);
  expect(scores).toEqual([0, 1]);
  expect(cli.rows('first')).toMatchObject([{ score: 1, answer: 'beta' }]);
  expect(JSON.stringify((await run().plan()).items)).toContain('beta');
  expect(await run().store.list(run().key('plans'))).toHaveLength(1);
});

test.each([
  ['a rewritten prompt', { ...asking('beta'), prompt: 'Which other?' }, 'prompt has changed'],
  ['a question that is gone', { ...asking('beta'), id: 'L2' }, 'gone from the set'],
  ['a rubric that needs the judge', { ...byRubric('Says so.'), prompt: 'Which?' }, '--rejudge'],
])('%s is held back', async (_, regraded, reason) => {
  const { fix, regrade, row } = await setUp(asking('alpha'));
  fix(regraded);

  expect((await regrade()).held_back).toEqual([{ id: 'L1', reason: expect.stringContaining(reason) }]);
  expect(await row()).toMatchObject({ score: 0 });
});

test("fixing a runaway pattern brings back the grader's void cell", async () => {
  const runaway = { ...asking('beta'), checklist: [fact('f1', 'regex', '(?:(?:.?){40}){40}!')] };
  const { fix, regrade, row } = await setUp(runaway);
  expect(await row()).toMatchObject({ outcome: 'grader_error', score: null });

  fix(asking('beta'));
  await regrade();
  expect(await row()).toMatchObject({ outcome: 'ok', score: 1, error: null });
});

test('a run that has not ended is refused', async () => {
  const { regrade, run } = await setUp(asking('alpha'));
  await run().setState('running');

  await expect(regrade()).rejects.toThrow('has not ended');
});

describe('the judge', () => {
  test('is blind to the arm, is paid through the ledger, and is not asked in a dry run', async () => {
    const { regrade, run, row, provider } = await setUp(asking('alpha'));
    expect(await regrade({ rejudge: true, dryRun: true })).toMatchObject({ judged: 1 });
    expect(provider.requests).toEqual([]);

    await regrade({ rejudge: true });
    expect(await row()).toMatchObject({ score: 0, judge_score: 1, judge_model_served: 'referee' });
    expect(JSON.stringify(provider.requests)).not.toContain('secret-arm');
    expect((await run().spend()).spend).toMatchObject([{ purpose: 'judge', estimated: false }]);
  });

  test('keeps its verdict when a matcher is corrected, and loses it when the fact is reworded', async () => {
    const { fix, regrade, row, provider } = await setUp(asking('alpha'));
    await regrade({ rejudge: true });

    fix(asking('beta'));
    await regrade();
    expect(await row()).toMatchObject({ score: 1, judge_score: 1, judge_model_served: 'referee' });

    fix(asking('beta', 'names the second letter'));
    await regrade();
    expect(await row()).toMatchObject({ score: 1, judge_score: null, judge_pending: true });
    expect(provider.requests).toHaveLength(1);
  });

  test('says why it could not be asked', async () => {
    const { regrade } = await setUp(byRubric('Says why.'), () => ({ error: { status: 401 } }));
    expect(await regrade({ rejudge: true })).toMatchObject({
      judge_pending: 1,
      judge_fault: expect.stringMatching(/401|key/),
    });
  });

  test('is asked again only where it is pending, and its silence takes nothing back', async () => {
    let reply = 'I would say PASS.';
    const { regrade, row } = await setUp(byRubric('Says why.'), () => reply);
    expect(await regrade({ rejudge: true })).toMatchObject({ judged: 0, judge_pending: 1 });
    expect(await row()).toMatchObject({ outcome: 'ok', score: null });

    reply = AGREES;
    expect(await regrade({ rejudge: true, pending: true })).toMatchObject({ judged: 1 });
    expect(await regrade({ rejudge: true, pending: true })).toMatchObject({ judged: 0 });

    reply = 'No idea.';
    await regrade({ rejudge: true });
    expect(await row()).toMatchObject({ score: 1, judge_pending: false });
  });

  test('stops at the cap in "grade", and goes on under a higher one', async () => {
    const { cli, provider } = await setUp(byRubric('Says why.'));

    const halted = await cli.assay(
      'grade',
      '--answers',
      'answers',
      '--run-id',
      'second',
      '--budget',
      '0.0001',
    );
    expect(halted.exitCode).toBe(2);
    expect(provider.requests).toEqual([]);

    await cli.ok('regrade', 'second', '--pending', '--budget', '5');
    expect(cli.rows('second')).toMatchObject([{ outcome: 'ok', score: 1 }]);
  });
});
