import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 500;

/**
 * Repeats `repair` in the background until it succeeds. It is for what other processes wait on, when the store was away
 * at the time. It does not keep this process alive, because nobody waits on a process that has ended.
 */
export function keepTrying(repair: () => Promise<void>): void {
  void sleep(RETRY_MS, undefined, { ref: false })
    .then(repair)
    .catch(() => keepTrying(repair));
}
