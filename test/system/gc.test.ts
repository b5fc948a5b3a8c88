import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { Collection } from '../../lib/operations/gc/gc.js';
import { until } from '../support/cli.js';
import { commit } from '../support/files.js';
import { diskOf } from '../support/long-conversations.js';
import { latch, RIGHT, ScriptedRun } from '../support/scripted-run.js';

test('gc beside an open run deletes only the closed one, and the open one finishes, regrades and shows', async () => {
  const run = await ScriptedRun.create(2, { concurrency: 1 });
  const { cli } = run;
  const trees = () => readdirSync(join(cli.root, '.assay', 'trees'));
  await cli.ok(...run.args('old'));
  const oldTrees = trees();

  const { store, trace } = diskOf(cli.runFile('old'));
  expect(await cli.json('runs')).toMatchObject([{ id: 'old', finished: 2, disk_bytes: store + trace }]);
  expect((await cli.ok('runs')).stdout).toMatch(/Disk[^]*old .* \d+ KB\n[^]*in total:[^]*of caches/);
  expect((await cli.ok('gc')).stdout).toContain('There is nothing to free.');

  const reply = latch();
  run.use(() => reply.opened.then(() => RIGHT));
  commit(cli.root, { 'src/more.txt': 'more\n' });
  await cli.ok(...run.args('open', '--detach'));
  await until(() => run.asked.length > 0);

  const { freed, kept } = await cli.json<Collection>('gc', '--runs-older-than', '0');
  expect(freed.map(({ name }) => name)).toEqual(['old', ...oldTrees.map((tree) => `trees/${tree}`)]);
  expect(kept).toEqual([{ name: 'run open', reason: 'it is open. "assay cancel open" closes it.' }]);

  reply.open();
  await cli.ok('resume', 'open');
  await cli.ok('gc');
  await cli.ok('regrade', 'open');
  expect(run.outcomes('open')).toEqual({ Q1: 'ok', Q2: 'ok' });
  expect((await cli.ok('show', 'open', 'Q1')).stdout).toContain('src/answer.txt');

  expect((await cli.ok('gc', '--runs-older-than', '0')).stdout).toMatch(
    /Freed \d+ KB\.[^]*Run open[^]*1 tree/,
  );
  expect([await cli.json('runs'), trees()]).toEqual([[], []]);
});
