import { errorMessage } from '../models/client.js';
import type { DetailedUsage, MeterReading } from '../models/codec.js';
import {
  adviceOn,
  askedWaitMs,
  kindOfFailure,
  type ErrorResponse,
  type FailureKind,
} from '../models/failure.js';

export interface Failure {
  kind: FailureKind;
  message: string;
  waitMs: number | null;
  /** Nothing was sent, because a key, a header or a cloud's credentials are missing here. */
  isOwn?: boolean;
}

/** How one try at a provider ended. */
export interface TryResult {
  status: number | null;
  /** Null when it may have been billed for an unknown amount. */
  usage: DetailedUsage | null;
  reading?: MeterReading;
  received: string;
  /** It came through a router, which may send the next call to another host. */
  isRouted?: boolean;
  failure: Failure | null;
  /** Sends the agent whatever part of the response has been held back. */
  deliver(): void;
}

export function failureOf(error: ErrorResponse, heading = String(error.status)): Failure {
  const complaint = errorMessage(error.body);
  const message = [`${heading}: ${complaint}`, adviceOn(complaint) ?? []].flat().join(' ');
  return { kind: kindOfFailure(error), message, waitMs: askedWaitMs(error) };
}

export function lostConnection(message: string): Failure {
  return { kind: 'down', message, waitMs: null };
}
