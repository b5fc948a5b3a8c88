import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { contentKey } from '../../base/hash.js';
import { isRunning, processNamespace } from '../../base/processes.js';
import type { RunStore } from './run-store.js';

const RENEW_MS = 2000;
/** A holder is presumed dead once this process has seen its lease unchanged for this long. */
const SILENCE_MS = 12_000;
/** A lease this old means a dead holder at first sight, since no plausible clock skew is as large. */
const EXPIRED_MS = 300_000;

const HOST = contentKey([hostname(), processNamespace()]).slice(0, 8);

/** Names this process in claims and reservations. */
export const HOLDER = `${HOST}.${process.pid}.${randomBytes(3).toString('hex')}`;

/** Tells whether the process behind a claim or a reservation can still finish it. */
export class Leases {
  private uses = 0;
  private renewal: { timer: NodeJS.Timeout; first: Promise<void> } | undefined;
  private readonly seen = new Map<string, { lease: number; since: number }>();

  constructor(private readonly run: RunStore) {}

  /** Renews this process's lease while `work` runs, so that other processes see it as alive. */
  async hold<T>(work: () => Promise<T>): Promise<T> {
    this.uses++;
    try {
      this.renewal ??= { timer: setInterval(() => this.tick(), RENEW_MS).unref(), first: this.renew() };
      await this.renewal.first;
      return await work();
    } finally {
      this.uses--;
    }
  }

  async isAlive(holder: string): Promise<boolean> {
    const [host, pid] = holder.split('.');
    if (holder === HOLDER) return true;
    if (host === HOST && !isRunning(Number(pid))) return false;

    const lease = Number((await this.run.store.get(this.run.key(`leases/${holder}`))) ?? 0);
    const before = this.seen.get(holder);
    const since = before?.lease === lease ? before.since : Date.now();
    this.seen.set(holder, { lease, since });

    return Date.now() - since < SILENCE_MS && Date.now() - lease < EXPIRED_MS;
  }

  private tick(): void {
    if (this.uses > 0) return void this.renew();
    clearInterval(this.renewal?.timer);
    this.renewal = undefined;
  }

  /** A failed write is ignored: if the store is down, the work itself fails with a better message. */
  private renew(): Promise<void> {
    return this.run.store.put(this.run.key(`leases/${HOLDER}`), String(Date.now())).catch(() => undefined);
  }
}
