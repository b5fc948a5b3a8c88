import { setTimeout as sleep } from 'node:timers/promises';
import type { GrpcRetryOptions } from '@temporalio/client';

/**
 * The retries of one connection. The SDK's timers outlive a connection, and one that fires after it has closed throws
 * where nothing can catch it. So `end` comes before closing: it allows no new retry, and waits for those that are due.
 */
export function endableRetries(usual: GrpcRetryOptions): GrpcRetryOptions & { end(): Promise<void> } {
  const due = new Set<Promise<unknown>>();
  let hasEnded = false;

  return {
    retryableDecider: (attempt, status) => !hasEnded && usual.retryableDecider(attempt, status),

    delayFunction(attempt, status) {
      const ms = usual.delayFunction(attempt, status);
      // This timer is set just after the SDK's, so it fires after it.
      const fired: Promise<unknown> = Promise.resolve()
        .then(() => sleep(ms))
        .then(() => due.delete(fired));
      due.add(fired);
      return ms;
    },

    async end() {
      hasEnded = true;
      await Promise.all(due);
    },
  };
}
