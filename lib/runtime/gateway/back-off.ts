import { LONGEST_WAIT_MS } from '../models/failure.js';
import type { Failure } from './try-result.js';

/** A busy provider is worth a long wait. One that is down gets a few quick tries, and then the cell is void. */
const PATIENCE = {
  busy: { tries: 10, firstWaitMs: 1000 },
  down: { tries: 4, firstWaitMs: 250 },
};
const LONGEST_GUESS_MS = 30_000;
/** A provider that asks for no wait and then refuses again gets this share of a guess, so that the waits still grow. */
const LEAST_SHARE = 0.1;

/** Decides how long one call waits between tries, and when it gives up. */
export class BackOff {
  private readonly failures = { busy: 0, down: 0 };
  private waitedMs = 0;

  /** Null when there is to be no other try. */
  next({ kind, waitMs: askedMs }: Failure): number | null {
    if (kind !== 'busy' && kind !== 'down') return null;

    const { tries, firstWaitMs } = PATIENCE[kind];
    const failures = ++this.failures[kind];
    // The random part keeps cells that were refused together from coming back together.
    const grownMs = firstWaitMs * 2 ** (failures - 1) * (1 - Math.random() / 2);
    const waitMs =
      askedMs === null ? Math.min(grownMs, LONGEST_GUESS_MS) : Math.max(askedMs, grownMs * LEAST_SHARE);

    this.waitedMs += waitMs;
    return failures < tries && this.waitedMs <= LONGEST_WAIT_MS ? waitMs : null;
  }
}
