import type { RunStore } from './run-store.js';

/** It holds the time at which a call was last seen waiting. */
const KEY = 'leases/waiting-for-money';
const RENEW_MS = 1000;
const STALE_MS = 3000;

/** Tells commands, which may be on another machine, that a call is waiting for money. */
export class WaitNotice {
  private renewedAt = 0;

  constructor(private readonly run: RunStore) {}

  /** A short wait is not worth a word, and a notice that cannot be written loses nothing. */
  waitingSince(askedAt: number): void {
    if (Date.now() - Math.max(askedAt, this.renewedAt) < RENEW_MS) return;

    this.renewedAt = Date.now();
    this.run.store.put(this.run.key(KEY), String(this.renewedAt)).catch(() => undefined);
  }
}

export async function isWaitingForMoney(run: RunStore): Promise<boolean> {
  const seenAt = await run.store.get(run.key(KEY)).catch(() => null);
  return Date.now() - Number(seenAt ?? 0) < STALE_MS;
}
