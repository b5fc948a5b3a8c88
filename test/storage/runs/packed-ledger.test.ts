import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { RunStore } from '../../../lib/storage/runs/run-store.js';
import { scratchFolder } from '../../support/scratch.js';
import { runIn } from '../../support/stored-run.js';

const claim = { cell: 'c', attempt: 1, purpose: 'agent' as const, model: 'm', holder: 'h' };

async function reserveMany({ ledger }: RunStore, count: number): Promise<(number | null)[]> {
  const numbers = [];
  while (numbers.length < count) numbers.push(await ledger.reserve(1, claim));
  return numbers;
}

test('a long ledger takes few blocks, and the cap holds for writers that race or have fallen behind', async () => {
  const folder = scratchFolder();
  const [first, second, behind] = [runIn(folder), runIn(folder), runIn(folder)];
  await first.ledger.setCap(260);
  await reserveMany(behind, 1);

  const granted = (await Promise.all([reserveMany(first, 130), reserveMany(second, 130)])).flat();
  expect(granted.filter((number) => number !== null)).toHaveLength(259);
  expect(await reserveMany(behind, 1)).toEqual([null]);

  const { spend } = await runIn(folder).spend();
  expect(spend.map(({ call }) => call)).toEqual(Array.from({ length: 260 }, (_, index) => index + 2));

  const entries = readdirSync(join(first.folder, 'ledger'));
  const filled = entries.filter((name) => statSync(join(first.folder, 'ledger', name)).size > 0);
  expect([entries.length, filled.length]).toEqual([261, 7]);

  writeFileSync(join(first.folder, 'ledger', '00000129.json'), '');
  await expect(runIn(folder).spend()).rejects.toThrow(/00000129\.json.*unreadable/);
});

test('a ledger is whole when its packing was cut short', async () => {
  const { store, stateDir } = runIn(scratchFolder()).storage;
  const pack = async (keys: string[], data: string) => {
    await store.pack?.(keys.slice(0, 50), data);
    throw new Error('Killed.');
  };
  const run = new RunStore({ store: { ...store, pack }, stateDir }, 'sample');
  const behind = runIn(stateDir);
  await run.ledger.setCap(1000);
  await reserveMany(run, 20);
  await behind.ledger.refresh();
  await reserveMany(run, 110);

  await behind.ledger.refresh();
  expect(behind.ledger.committed).toBe(130);
  expect((await runIn(stateDir).spend()).spend).toHaveLength(130);
});
