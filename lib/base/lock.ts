import { delay } from 'es-toolkit';
import { lock } from 'proper-lockfile';
import { codeOf, InputError, messageOf } from './input-error.js';

const RETRY_MS = 50;
/** A wait is reported once it has lasted this long. */
const LONG_WAIT_MS = 2000;

export interface LockOptions {
  /** A holder that has given no sign of life for this long is taken to have died. */
  staleMs?: number;
  /** Called once, when the wait has become noticeable. */
  onWait?: () => void;
}

async function acquire(path: string, { staleMs = 10_000, onWait }: LockOptions) {
  // By default a holder that was frozen until its lock went stale crashes when it wakes.
  const options = { realpath: false, stale: staleMs, onCompromised: () => undefined };

  for (let tries = 1; ; tries++) {
    try {
      return await lock(path, options);
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') {
        throw new InputError(
          `Cannot lock ${path}: ${messageOf(error)}. Check that its folder can be written.`,
        );
      }
    }
    if (tries === LONG_WAIT_MS / RETRY_MS) onWait?.();
    await delay(RETRY_MS);
  }
}

/** Runs `work` while no other process holds the lock on `path`. It waits for as long as the holder is alive. */
export async function withLock<T>(
  path: string,
  work: () => Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  const release = await acquire(path, options);

  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
