import { expect, it } from '@jest/globals';
import { RunStore } from '../../lib/storage/runs/run-store.js';
import { openProject } from '../../lib/storage/project/project.js';
import { RIGHT, ScriptedRun } from '../support/scripted-run.js';

it('grades the answers of an older grader again before a resume adds to them, and asks no agent twice', async () => {
  const run = await ScriptedRun.create(2);
  run.use(() => ({ ...RIGHT, text: 'I could not determine this. I looked at src/answer.txt.' }));
  await run.cli.assay(...run.args('begun', '--max-cells', '1', '--allow-partial'));

  const { rows } = new RunStore(await openProject({ repo: run.cli.root }), 'begun');
  for (const row of await rows.all())
    await rows.add({ ...row, score: 1, passed: true, grader_version: undefined });
  await run.cli.ok('resume', 'begun');

  const history = [];
  for await (const [{ score, grader_version: version }] of rows.history(1)) history.push([score, version]);
  expect(history).toEqual([
    [1, undefined],
    [0, 2],
    [0, 2],
  ]);
  expect(run.asked).toHaveLength(2);
});
