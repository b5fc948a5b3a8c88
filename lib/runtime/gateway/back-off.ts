import { LONGEST_WAIT_MS } from '../models/failure.js';
import type { Failure } from './try-result.js';

/** A busy provider is retried for a long time. One that is down gets a few quick tries, and then the cell is void. */
const RETRY_POLICY = {
  busy: { tries: 10, firstWaitMs: 1000 },
  down: { tries: 4, firstWaitMs: 250 },
};
const LONGEST_BACK_OFF_MS = 30_000;
/** The shortest wait, as a share of the exponential back-off. Waits then grow even if a provider keeps asking for 0. */
const LEAST_SHARE = 0.1;

/** Decides how long one call waits between tries, and when it gives up. */
export class BackOff {
  private readonly failures = { busy: 0, down: 0 };
  private waitedMs = 0;

  /** The wait before the next try, in milliseconds. Null to give up. */
  next({ kind, waitMs: askedMs }: Failure): number | null {
    if (kind !== 'busy' && kind !== 'down') return null;

    const { tries, firstWaitMs } = RETRY_POLICY[kind];
    const failures = ++this.failures[kind];
    // The jitter keeps cells that were refused at the same time from retrying at the same time.
    const grownMs = firstWaitMs * 2 ** (failures - 1) * (1 - Math.random() / 2);
    const waitMs =
      askedMs === null ? Math.min(grownMs, LONGEST_BACK_OFF_MS) : Math.max(askedMs, grownMs * LEAST_SHARE);

    this.waitedMs += waitMs;
    return failures < tries && this.waitedMs <= LONGEST_WAIT_MS ? waitMs : null;
  }
}
