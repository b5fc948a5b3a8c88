import type { RunStore } from './run-store.js';

/** This object holds the time at which a call was last seen waiting for room under the cap. */
const KEY = 'leases/waiting-for-money';
const RENEW_MS = 1000;
const STALE_MS = 3000;

/** Tells CLI commands, which may run on another machine, that a model call is waiting for room under the cap. */
export class WaitNotice {
  private renewedAt = 0;

  constructor(private readonly run: RunStore) {}

  /**
   * Renews the notice once a wait has lasted `RENEW_MS`. The notice is only for display, so a failed write is ignored.
   */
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
