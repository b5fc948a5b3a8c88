import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { madeUpRun, storeRun } from '../../../bench/made-up-run.js';
import { exportTrajectories } from '../../../lib/operations/export/atif/trajectories.js';
import { exportPredictions } from '../../../lib/operations/export/predictions.js';
import { scratchFolder } from '../../support/scratch.js';

test.each([
  ['attempts', exportTrajectories, 'Q0~short~api~small~1.json'],
  ['patches', exportPredictions, 'short~api~small~1.jsonl'],
])('exports the %s of cells whose ids are too long to name a file', async (_name, write, shortFile) => {
  const long = '設定'.repeat(15);
  const arms = { short: () => 1, [`${long}1`]: () => 1, [`${long}2`]: () => 1 };
  const data = madeUpRun({ items: 1, arms, item: () => ({ produces: 'patch' }) });
  const out = scratchFolder();

  const { written } = await write(await storeRun(scratchFolder(), data, () => ({})), out);

  expect(written).toHaveLength(3);
  expect(written).toContain(shortFile);
  expect(readdirSync(out).sort()).toEqual(written.toSorted());
});
