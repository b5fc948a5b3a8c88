import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { Claims } from '../../../lib/storage/runs/claims.js';
import { HOLDER, Leases } from '../../../lib/storage/runs/leases.js';
import { scratchFolder } from '../../support/scratch.js';
import { runIn } from '../../support/stored-run.js';

const never = new AbortController().signal;

function sharedWork() {
  const run = runIn(scratchFolder());
  const claims = new Claims(run.store, new Leases(run));
  const tries: number[] = [];

  const work = async (number: number) => {
    tries.push(number);
    await sleep(50);
    await run.store.create('result', 'done');
  };
  return {
    run,
    tries,
    work,
    once: (job = work) => claims.once('result', () => run.store.get('result'), job, never),
  };
}

it('does shared work once, however many cells ask together', async () => {
  const { once, tries } = sharedWork();
  const results = await Promise.all(Array.from({ length: 10 }, () => once()));

  expect(results.map(String)).toEqual(Array(10).fill('done'));
  expect(tries).toEqual([1]);
});

it('takes over at once from a holder on this host that has died', async () => {
  const { run, once, tries } = sharedWork();
  const dead = `${HOLDER.split('.')[0] ?? ''}.${2 ** 22 + 1}.0`;
  await run.store.create('result.claim-1', JSON.stringify({ schema_version: 1, holder: dead }));
  await run.store.put(run.key(`leases/${dead}`), String(Date.now()));

  const started = Date.now();
  await once();
  expect(tries).toEqual([2]);
  expect(Date.now() - started).toBeLessThan(5000);
});

it('waits for a holder on another host whose lease is fresh', async () => {
  const { run, once, tries } = sharedWork();
  await run.store.create('result.claim-1', JSON.stringify({ schema_version: 1, holder: 'other.1.0' }));
  await run.store.put(run.key('leases/other.1.0'), String(Date.now()));

  const waiting = once();
  await sleep(300);
  await run.store.create('result', 'theirs');

  expect(String(await waiting)).toBe('theirs');
  expect(tries).toEqual([]);
});

it('lets the next cell try after work that failed', async () => {
  const { once, tries } = sharedWork();
  await expect(once(() => Promise.reject(new Error('broke')))).rejects.toThrow('broke');

  await once();
  expect(tries).toEqual([2]);
});
