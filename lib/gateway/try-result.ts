import { errorMessage } from '../models/client.js';
import type { DetailedUsage, MeterReading } from '../models/codec.js';
import { askedWaitMs, kindOfFailure, type ErrorResponse, type FailureKind } from '../models/failure.js';

export interface Failure {
  kind: FailureKind;
  message: string;
  waitMs: number | null;
}

/** How one try at a provider ended. */
export interface TryResult {
  status: number | null;
  /** Null when it may have been billed for an unknown amount. */
  usage: DetailedUsage | null;
  reading?: MeterReading;
  received: string;
  failure: Failure | null;
  /** Gives the agent the rest of the response. */
  deliver(): void;
}

export function failureOf(error: ErrorResponse): Failure {
  const message = `${error.status === 200 ? 'an error in the reply' : error.status}: ${errorMessage(error.body)}`;
  return { kind: kindOfFailure(error), message, waitMs: askedWaitMs(error) };
}

export function lostConnection(message: string): Failure {
  return { kind: 'down', message, waitMs: null };
}
