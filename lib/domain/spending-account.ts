import type { Api } from './model.js';
import type { Nano } from './money.js';
import type { Usage } from './usage.js';

/** One request to a provider. A retry is another call. */
export interface ModelCall {
  model: string;
  api: Api;
  /** Milliseconds since the epoch. */
  startedAt: number;
  durationMs: number;
  /** 0 for a first try. */
  retry: number;
  /** Null when no response arrived. */
  status: number | null;
  error: string | null;
  modelServed: string | null;
  /** Null when the provider may have billed the call but never said how much. */
  usage: Usage | null;
  /** Null exactly when `usage` is. */
  cost: Nano | null;
  toolsOffered: string[];
  toolsCalled: string[];
  /** The reply was cut off at the output limit. */
  truncated: boolean;
  /** The output limit that it was sent with, when the cap left no room for the whole one. */
  loweredLimit?: number;
}

/** The bodies of a call, for the trace. They hold no header and so no credential. */
export interface Exchange {
  request: string;
  response: string;
}

/** The most and the least that a call may need to reserve under the cap. */
export interface CostBounds {
  worstCase: Nano;
  /** Its worst case at the lowest output limit that it may be sent with. */
  least: Nano;
}

export interface Reservation {
  /** What was reserved, when that is less than the worst case. */
  partial?: Nano;
  settle(call: ModelCall, exchange: Exchange): Promise<void>;
}

/** Reserves money under a run's cap, for one cell and purpose. */
export interface SpendingAccount {
  /**
   * Waits until `worstCase` fits under the cap. If no open reservation could free more money, it reserves what is left,
   * provided that is at least `least`, and otherwise rejects with `CapReached`. If `signal` aborts, it rejects with the
   * signal's reason. After any rejection the call must not be sent.
   */
  reserve(worstCase: Nano, model: string, signal: AbortSignal, least?: Nano): Promise<Reservation>;
}

export class CapReached extends Error {
  override readonly name = 'CapReached';
}
