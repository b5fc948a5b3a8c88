import { expect, it, jest } from '@jest/globals';
import type { ModelCall } from '../../../lib/domain/spending-account.js';
import { Budget } from '../../../lib/storage/runs/budget.js';
import { Claims } from '../../../lib/storage/runs/claims.js';
import { Leases } from '../../../lib/storage/runs/leases.js';
import type { RunStore } from '../../../lib/storage/runs/run-store.js';
import { StoreError } from '../../../lib/storage/store/store.js';
import { until } from '../../support/cli.js';
import { scratchFolder } from '../../support/scratch.js';
import { runIn } from '../../support/stored-run.js';

const PATIENCE_MS = 10_000;
const LOST = new StoreError('The reply was lost.');
const patiently = () => AbortSignal.timeout(PATIENCE_MS);

/** Makes the next write throw. It gives a function that lands that write, for a test of one that arrives late. */
function loseNextReply({ store }: RunStore, write: 'lands' | 'is held up' = 'lands') {
  const create = store.create.bind(store);
  let land = () => Promise.resolve(false);

  jest.spyOn(store, 'create').mockImplementationOnce(async (key, data) => {
    land = () => create(key, data);
    if (write === 'lands') await land();
    throw LOST;
  });
  return () => land();
}

async function runWithCap() {
  const folder = scratchFolder();
  const run = runIn(folder);
  await run.ledger.setCap(100);

  const account = new Budget(run, new Leases(run)).account({ cell: 'c', attempt: 1, purpose: 'agent' });
  const committedAsOthersSee = async () => {
    const { ledger } = runIn(folder);
    await ledger.refresh();
    return ledger.committed;
  };
  return {
    run,
    committedAsOthersSee,
    reserve: (amount: number) => account.reserve(amount, 'm', patiently()),
  };
}

it.each(['lands', 'is held up'] as const)(
  'the next call gets the money of a reservation whose write throws and %s',
  async (write) => {
    const { run, reserve } = await runWithCap();
    const land = loseNextReply(run, write);
    await expect(reserve(80)).rejects.toThrow(LOST);
    await land();

    await reserve(90);
    expect(run.ledger.committed).toBe(90);
    expect((await run.spend()).spend.map(({ estimated }) => estimated)).toEqual([false, true]);
  },
);

it('other workers get that money too, though this one makes no further call, and calls in flight keep theirs', async () => {
  const { run, reserve, committedAsOthersSee } = await runWithCap();
  await reserve(15);
  loseNextReply(run);
  await expect(reserve(15)).rejects.toThrow(LOST);

  await until(async () => (await committedAsOthersSee()) < 30, PATIENCE_MS);
  expect(await committedAsOthersSee()).toBe(15);
});

it('a settlement that could not be stored reaches other workers without a further call', async () => {
  const { run, reserve, committedAsOthersSee } = await runWithCap();
  const held = await reserve(80);
  const call = { cost: 10, usage: { input: 1, cacheRead: 0, cacheWrite: 0, output: 1 } } as ModelCall;

  const outage = jest.spyOn(run.store, 'create').mockRejectedValue(LOST);
  await expect(held.settle(call, { request: '', response: '' })).rejects.toThrow(LOST);
  await run.ledger.refresh();
  outage.mockRestore();

  await until(async () => (await committedAsOthersSee()) < 80, PATIENCE_MS);
  expect(await committedAsOthersSee()).toBe(10);
});

function claimIn(run: RunStore, work: () => Promise<void>, key = 'claim') {
  return new Claims(run.store, new Leases(run)).takeOrJoin(
    key,
    work,
    () => Promise.resolve(true),
    patiently(),
  );
}

const released = (run: RunStore, key = 'claim') => until(() => run.store.get(`${key}.released`), PATIENCE_MS);

it("a claim whose write throws is released for other workers, unless it is another worker's", async () => {
  const run = runIn(scratchFolder());
  const work = jest.fn(() => Promise.resolve());
  await run.store.create('theirs', JSON.stringify({ schema_version: 1, holder: 'other.1.0' }));

  for (const key of ['theirs', 'claim']) {
    loseNextReply(run);
    await expect(claimIn(run, work, key)).rejects.toThrow(LOST);
  }

  await released(run);
  expect(await run.store.get('theirs.released')).toBeNull();
  expect(work).not.toHaveBeenCalled();
});

it('a claim whose work failed while the store was away is released once it is back', async () => {
  const run = runIn(scratchFolder());
  const work = () => {
    loseNextReply(run, 'is held up');
    return Promise.reject(LOST);
  };

  await expect(claimIn(run, work)).rejects.toThrow(LOST);
  expect(await released(run)).toHaveLength(0);
});
