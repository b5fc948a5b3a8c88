import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, jest } from '@jest/globals';
import { CapReached, type ModelCall, type Reservation } from '../../../lib/domain/spending-account.js';
import { Budget } from '../../../lib/storage/runs/budget.js';
import { requestedCap } from '../../../lib/storage/runs/cap.js';
import { Leases } from '../../../lib/storage/runs/leases.js';
import { isWaitingForMoney } from '../../../lib/storage/runs/waiting.js';
import { until } from '../../support/cli.js';
import { scratchFolder } from '../../support/scratch.js';
import { runIn } from '../../support/stored-run.js';

const never = new AbortController().signal;

async function budgetWith(cap: number) {
  const run = runIn(scratchFolder());
  await run.ledger.setCap(cap);
  const budget = new Budget(run, new Leases(run));
  const account = (cell: string, guard?: () => Promise<void>) =>
    budget.account({ cell, attempt: 1, purpose: 'agent' }, guard);
  return { run, account };
}

function settle(reservation: Reservation, cost: number): Promise<void> {
  const call = { cost, usage: { input: 1, cacheRead: 0, cacheWrite: 0, output: 1 } } as ModelCall;
  return reservation.settle(call, { request: '', response: '' });
}

it('makes a call wait for money that is out, and serves the oldest cell first', async () => {
  const { account } = await budgetWith(100);
  const [older, newer] = [account('older'), account('newer')];
  const held = await account('holder').reserve(80, 'm', never);
  const served: string[] = [];

  const waiting = Object.entries({ newer, older }).map(async ([name, each]) => {
    const reservation = await each.reserve(60, 'm', never);
    served.push(name);
    await settle(reservation, 10);
  });
  await sleep(100);
  expect(served).toEqual([]);

  await settle(held, 10);
  await Promise.all(waiting);
  expect(served).toEqual(['older', 'newer']);
});

it('gives a call what is left only once nobody can return money, and says so while it waits', async () => {
  const { run, account } = await budgetWith(100);
  const held = await account('holder').reserve(50, 'm', never);
  expect(await isWaitingForMoney(run)).toBe(false);

  const waiting = account('short').reserve(95, 'm', never, 20);
  await until(() => isWaitingForMoney(run));
  await settle(held, 10);

  const last = await waiting;
  expect([last.partial, run.ledger.committed, run.ledger.largestNeed]).toEqual([90, 100, 50]);
  await settle(last, 75);
  await expect(account('short').reserve(95, 'm', never, 20)).rejects.toThrow(CapReached);
});

it('returns the money of a call that could not be settled, once the store is back', async () => {
  const { run, account } = await budgetWith(100);
  const held = await account('first').reserve(80, 'm', never);

  const outage = jest.spyOn(run.store, 'create').mockRejectedValue(new Error('The store is away.'));
  await expect(settle(held, 10)).rejects.toThrow('The store is away.');
  await run.ledger.refresh();
  outage.mockRestore();

  await account('second').reserve(60, 'm', never);
  expect(run.ledger.committed).toBe(70);
});

it('refuses a call when only a dead process could return the money', async () => {
  const { run, account } = await budgetWith(100);
  await run.ledger.reserve(80, {
    cell: 'c',
    attempt: 1,
    purpose: 'agent',
    model: 'm',
    holder: 'elsewhere.1.0',
  });

  await expect(account('c').reserve(30, 'm', never)).rejects.toThrow(CapReached);
});

it('reserves nothing for an attempt that has been superseded', async () => {
  const { run, account } = await budgetWith(100);
  const superseded = account('c', () => Promise.reject(new Error('superseded')));

  await expect(superseded.reserve(1, 'm', never)).rejects.toThrow('superseded');
  expect(run.ledger.committed).toBe(0);
});

it('takes the cap from the flag, then from either variable, and refuses one that is not dollars', () => {
  const env = { ASSAY_BUDGET_CAP: '2', MEOWKIT_BUDGET_CAP: '3' };

  expect([requestedCap(1, env), requestedCap(undefined, env)]).toEqual([1, 2]);
  expect(requestedCap(undefined, { ...env, ASSAY_BUDGET_CAP: '' })).toBe(3);
  expect(() => requestedCap(undefined, { ASSAY_BUDGET_CAP: 'five' })).toThrow(/ASSAY_BUDGET_CAP is "five"/);
});
