import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Ledger } from '../../../lib/storage/runs/ledger.js';
import type { Store } from '../../../lib/storage/store/store.js';
import { scratchFolder } from '../../support/scratch.js';
import { runIn } from '../../support/stored-run.js';

const claim = { cell: 'c', attempt: 1, purpose: 'agent' as const, model: 'm', holder: 'h' };
const usage = { input: 1, cacheRead: 0, cacheWrite: 0, output: 1 };

/** A store whose every operation happens when the scheduler says. */
function scheduledStore(scheduler: fc.Scheduler, objects: Map<string, Buffer>): Store {
  const later = <T>(act: () => T) => scheduler.schedule(Promise.resolve()).then(act);

  return {
    location: 'memory',
    remote: false,
    get: (key) => later(() => objects.get(key) ?? null),
    create: (key, data) => later(() => !objects.has(key) && Boolean(objects.set(key, Buffer.from(data)))),
    put: (key, data) => later(() => void objects.set(key, Buffer.from(data))),
    list: (prefix) => later(() => [...objects.keys()].map((key) => key.slice(prefix.length + 1))),
    remove: (key) => later(() => void objects.delete(key)),
  };
}

describe('under any interleaving of writers', () => {
  const CAP = 1000;
  const call = fc.record({
    worstCase: fc.integer({ min: 1, max: 400 }),
    share: fc.double({ min: 0, max: 1, noNaN: true }),
    fate: fc.constantFrom('settles', 'settles', 'loses its usage', 'crashes'),
  });

  it('never lets the bill pass the cap, and never counts less than the bill', async () => {
    const writers = fc.array(fc.array(call, { maxLength: 6 }), { minLength: 2, maxLength: 5 });

    const property = fc.asyncProperty(fc.scheduler(), writers, async (scheduler, plans) => {
      const store = scheduledStore(scheduler, new Map());
      const open = () => new Ledger(store, 'ledger');
      await scheduler.waitFor(open().setCap(CAP));
      let bill = 0;

      const work = plans.map(async (calls) => {
        const ledger = open();
        for (const { worstCase, share, fate } of calls) {
          const number = await ledger.reserve(worstCase, claim);
          if (number === null) continue;

          const cost = Math.floor(worstCase * share);
          bill += cost;
          if (fate === 'crashes') return;
          await (fate === 'settles' ? ledger.settle(number, cost, usage) : ledger.settle(number, null, null));
        }
      });
      await scheduler.waitFor(Promise.all(work));

      const reader = open();
      await scheduler.waitFor(reader.refresh());
      expect(reader.committed).toBeGreaterThanOrEqual(bill);
      expect(reader.committed).toBeLessThanOrEqual(CAP);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('refuses only calls that do not fit, so that small ones fill nine tenths of the cap', async () => {
    const property = fc.asyncProperty(
      fc.scheduler(),
      fc.integer({ min: 2, max: 4 }),
      async (scheduler, writers) => {
        const store = scheduledStore(scheduler, new Map());
        await scheduler.waitFor(new Ledger(store, 'ledger').setCap(CAP));
        let bill = 0;

        async function spendAll(): Promise<void> {
          const ledger = new Ledger(store, 'ledger');
          for (
            let number = await ledger.reserve(95, claim);
            number !== null;
            number = await ledger.reserve(95, claim)
          ) {
            bill += 60;
            await ledger.settle(number, 60, usage);
          }
        }
        await scheduler.waitFor(Promise.all(Array.from({ length: writers }, spendAll)));

        expect(bill).toBeGreaterThanOrEqual(0.9 * CAP);
        expect(bill).toBeLessThanOrEqual(CAP);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 30 });
  });
});

describe('a stored ledger', () => {
  async function withTwoCalls() {
    const stateDir = scratchFolder();
    const { ledger } = runIn(stateDir);
    await ledger.setCap(5e9);
    await ledger.settle((await ledger.reserve(2e9, claim)) ?? 0, 1e9, usage);
    await ledger.reserve(3e9, claim);
    return { stateDir, ledger, entry: join(stateDir, 'runs/sample/ledger/00000003.json') };
  }

  it('counts a reservation that was never settled as spent', async () => {
    const { spend } = await runIn((await withTwoCalls()).stateDir).spend();
    expect(spend).toMatchObject([
      { costUsd: 1, estimated: false },
      { costUsd: 3, estimated: true },
    ]);
  });

  it('keeps its cap from going under what is committed', async () => {
    const { ledger } = await withTwoCalls();
    expect([await ledger.setCap(3e9), await ledger.setCap(4e9)]).toEqual([false, true]);
  });

  it.each([
    ['cut off', '{"schema_version":1,"ty', /00000003\.json.*unreadable/],
    ['empty', '', /00000003\.json.*unreadable/],
    ['from a newer release', '{"schema_version":2}', /Upgrade Assay/],
    ['missing', null, /00000003\.json.*missing/],
  ])('is an error, not $0, when an entry is %s', async (_name, content, message) => {
    const { stateDir, entry } = await withTwoCalls();
    if (content === null) rmSync(entry);
    else writeFileSync(entry, content);

    await expect(runIn(stateDir).spend()).rejects.toThrow(message);
    await expect(runIn(stateDir).ledger.reserve(1, claim)).rejects.toThrow(message);
  });
});
