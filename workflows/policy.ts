import {
  ActivityCancellationType,
  ApplicationFailure,
  isCancellation,
  proxyActivities,
  type ActivityOptions,
} from '@temporalio/workflow';
import type { MatrixActivities } from '../activities/matrix.js';
import type { RunRef } from '../lib/domain/matrix.js';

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

/** The matrix's activities, on the run's own task queue if it has one. */
export function stepsOf({ queue }: Pick<RunRef, 'queue'>) {
  return proxyActivities<MatrixActivities>({ ...ACTIVITY_POLICY, taskQueue: queue });
}

/** The innermost cause of a failure, which is the one written for the user. */
export function rootCause(error: unknown): Error {
  if (!(error instanceof Error)) return new Error(String(error));
  return error.cause instanceof Error ? rootCause(error.cause) : error;
}

export function refusal(message: string): ApplicationFailure {
  return Object.assign(ApplicationFailure.nonRetryable(message, 'InputError'), { stack: '' });
}

/** Fails with the user's own message in place of "Activity task failed". */
export function rethrowForUser(error: unknown): never {
  throw isCancellation(error) ? error : refusal(rootCause(error).message);
}
