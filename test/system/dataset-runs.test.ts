import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { sha256 } from '../../lib/base/hash.js';
import { healthbenchFiles, LEASE, legalbenchFiles } from '../support/dataset-files.js';
import { recordOf, scriptedDatasetProject } from '../support/dataset-runs.js';
import { testProject } from '../support/project.js';
import { sampleFiles, shellAgent } from '../support/samples.js';
import { scratchFolder } from '../support/scratch.js';

const legalbench = ['run', '--dataset', 'legalbench-rag', '--data', scratchFolder(legalbenchFiles())];

test('healthbench runs lite, files its record without its trace, and refuses a search alone', async () => {
  const { cli, expectLiteRun } = await scriptedDatasetProject();
  const data = scratchFolder(healthbenchFiles());
  await expectLiteRun('healthbench', data);

  expect(readdirSync(join(cli.root, 'assay/results/lite/healthbench'))).toEqual(['record.json']);
  expect(
    (await cli.assay('run', '--dataset', 'healthbench', '--data', data, '--agents', 'retrieve')).stderr,
  ).toContain('a search alone has no score');
});

test('a command agent gets the corpus, chunking and schema, and is scored on its citations', async () => {
  const cite = '<cite path="cuad/lease #1.txt" chars="41-71"/>';
  const script = `cat cuad/*; echo " $ASSAY_CHUNKING $ASSAY_SCHEMA"; echo '${cite}'`;
  const mine = shellAgent(script, { chunking: { size: 7 }, schemas: { 'legalbench-rag': 'schema.yaml' } });
  const cli = testProject({
    'schema.yaml': 'version: 4',
    'assay/config.json': { agents: { mine }, arms: { own: {} } },
  });
  await cli.ok(...legalbench, '--agents', 'mine', '--limit', '1', '--run-id', 'own');

  expect(cli.rows('own')).toMatchObject([{ answer: `${LEASE} {"size":7} version: 4\n${cite}`, score: 1 }]);
  expect((await recordOf(cli, 'own')).agents.mine).toMatchObject({
    chunking: { size: 7 },
    schema: { version: '4' },
  });
});

test('a run of questions has a record and a trace too, which are not filed', async () => {
  const agents = { mine: shellAgent('echo src/answer.txt') };
  const cli = testProject(
    sampleFiles(1, { agents, arms: { grep: {} }, defaults: { agents: ['mine'], reps: 1 } }),
  );
  await cli.ok('run', '--run-id', 'questions');

  expect(await recordOf(cli, 'questions')).toMatchObject({
    cells: [{ id: 'Q1', score: 1 }],
    filing: { folder: null },
    trace: { sha256: sha256(readFileSync(cli.runFile('questions', 'trace.jsonl.gz'))) },
  });
});
