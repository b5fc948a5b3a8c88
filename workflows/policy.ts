import { ActivityCancellationType, type ActivityOptions } from '@temporalio/workflow';

/**
 * Activities enforce their own time limits, so the timeout here is long and a missed heartbeat detects a dead worker.
 * Retrying is safe, because every step checks the store before it pays for anything.
 */
export const ACTIVITY_POLICY = {
  startToCloseTimeout: '7 days',
  heartbeatTimeout: '8 seconds',
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  retry: { initialInterval: '200 milliseconds', maximumInterval: '2 seconds', maximumAttempts: 10 },
} satisfies ActivityOptions;

/** The innermost cause of a failure, which is the one written for the user. */
export function rootCause(error: unknown): Error {
  if (!(error instanceof Error)) return new Error(String(error));
  return error.cause instanceof Error ? rootCause(error.cause) : error;
}
