import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { testProject } from '../support/project.js';
import { fact } from '../support/questions.js';
import { writeFiles } from '../support/scratch.js';

test('init and run give a first report with no editing, and regrade fixes and completes it', async () => {
  const cli = testProject({ 'shop/orders.py': 'MAX_ITEMS = 250\n' });
  await cli.ok('init');

  const { stdout } = await cli.ok('run', '--run-id', 'first', '--no-baseline');
  expect(stdout).toContain("generated from the repository's structure");
  expect(
    cli
      .rows('first')
      .map(({ arm }) => arm)
      .sort(),
  ).toEqual(['bm25', 'grep', 'native']);
  expect(cli.rows('first')).toMatchObject(Array(3).fill({ score: 1, content_tokens: null }));

  const file = 'assay/questions/generated.json';
  const { questions } = JSON.parse(readFileSync(join(cli.root, file), 'utf8')) as { questions: object[] };
  writeFiles(cli.root, { [file]: [{ ...questions[0], checklist: [fact('f1', 'symbol', 'absent')] }] });

  await cli.ok('regrade', '--backfill');
  expect(cli.rows('first')).toMatchObject(Array(3).fill({ score: 0, content_tokens: expect.any(Number) }));
  expect(cli.spend('first').filter(({ purpose }) => purpose === 'baseline')).toHaveLength(9);

  // A retry grades the stored answer again, and must not bring back the old key.
  await cli.ok('retry', 'first', '--cell', 'T1-01~grep');
  expect(cli.rows('first')).toMatchObject(Array(3).fill({ score: 0 }));
});
