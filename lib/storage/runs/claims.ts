import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { getJson, type Store } from '../store/store.js';
import { keepTrying } from './keep-trying.js';
import { HOLDER, type Leases } from './leases.js';

const POLL_MS = 100;

const claimSchema = z.object({ schema_version: z.literal(1), holder: z.string() });

/** Lets exactly one process do a piece of paid work, and lets others wait for it. */
export class Claims {
  /** How many callers in this process are taking or holding each claim. */
  private readonly held = new Map<string, number>();

  constructor(
    private readonly store: Store,
    private readonly leases: Leases,
  ) {}

  /**
   * Runs `work` and returns true if the claim at `key` is free. Otherwise it waits and returns false, as soon as
   * `isDone` is true or the claim's holder has failed or died.
   */
  async takeOrJoin(
    key: string,
    work: () => Promise<void>,
    isDone: () => Promise<boolean>,
    signal: AbortSignal,
  ) {
    try {
      if (await this.take(key, work)) return true;
    } catch (error) {
      // A claim whose own write threw may have landed too, and other processes wait on it while this one lives.
      await this.release(key).catch(() => keepTrying(() => this.release(key)));
      throw error;
    }

    const holder = (await getJson(this.store, key, claimSchema))?.holder ?? '';
    while (!(await isDone()) && (await this.isHeld(key, holder))) await sleep(POLL_MS, undefined, { signal });
    return false;
  }

  private async isHeld(key: string, holder: string): Promise<boolean> {
    if (holder === HOLDER) return this.held.has(key);
    return (await this.store.get(`${key}.released`)) === null && this.leases.isAlive(holder);
  }

  private async release(key: string): Promise<void> {
    const claim = await getJson(this.store, key, claimSchema);
    if (claim?.holder !== HOLDER) return;
    if (this.held.has(key)) throw new Error(`Another caller in this process is taking ${key}.`);

    await this.store.create(`${key}.released`, '');
  }

  private async take(key: string, work: () => Promise<void>): Promise<boolean> {
    this.held.set(key, (this.held.get(key) ?? 0) + 1);

    try {
      return await this.leases.hold(async () => {
        if (!(await this.store.create(key, JSON.stringify({ schema_version: 1, holder: HOLDER }))))
          return false;

        await work();
        return true;
      });
    } finally {
      const others = (this.held.get(key) ?? 1) - 1;
      if (others > 0) this.held.set(key, others);
      else this.held.delete(key);
    }
  }

  /**
   * Returns what `find` gives, running `work` to produce it when there is nothing yet. One process runs `work` at a
   * time, and another takes over if it fails or dies. `work` is passed the number of the try.
   */
  async once<T>(
    key: string,
    find: () => Promise<T | null>,
    work: (tries: number) => Promise<void>,
    signal: AbortSignal,
  ) {
    const isDone = async () => (await find()) !== null;

    for (let tries = 1; ; tries++) {
      const found = await find();
      if (found !== null) return found;
      await this.takeOrJoin(`${key}.claim-${tries}`, () => work(tries), isDone, signal);
    }
  }
}
