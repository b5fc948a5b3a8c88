import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/input-error.js';
import { CapReached, type ModelCall, type Reservation } from '../../domain/spending-account.js';
import { Secrets } from '../models/providers/secrets.js';
import { kindOf } from '../models/providers/table.js';
import { BackOff } from './back-off.js';
import type { GatewayFault, GatewayOptions } from './contract.js';
import { cutByCap, faultOf, priceFault } from './faults.js';
import { CallHistory } from './history.js';
import type { PreparedRequest } from './prepare.js';
import { RefusedRequest, STOP_STATUS } from './refusal.js';
import { relay } from './relay.js';
import { recordTierRejection } from './service-tier.js';
import { callOf } from './settlement.js';
import type { TryResult } from './try-result.js';

const pauseOnTimer = (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal });

/** Forwards an attempt's calls to their providers: reserve, send, settle, and retry where that can help. */
export class Forwarder {
  readonly calls: ModelCall[] = [];
  readonly faulted = new AbortController();
  readonly history = new CallHistory();
  readonly secrets = new Secrets();
  fault: GatewayFault | null = null;
  private readonly open = new Set<Promise<void>>();

  constructor(private readonly options: GatewayOptions) {}

  /**
   * Forwards one call. `prepare` is called again when a provider rejects a field that the gateway added. `gone` aborts
   * when the agent disconnects or the gateway closes. Throws a `RefusedRequest` when there is no response to pass on.
   */
  async forward(prepare: () => PreparedRequest, response: ServerResponse, gone: AbortSignal): Promise<void> {
    const forwarding = this.tryUntilAnswered(prepare, response, gone);
    this.open.add(forwarding);
    await forwarding.finally(() => this.open.delete(forwarding));
  }

  /** Resolves once every open call is settled. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.open);
  }

  refuseIfFaulted(): void {
    if (!this.fault) return;

    this.raise(this.fault);
    throw new RefusedRequest(STOP_STATUS, this.fault.message);
  }

  private async tryUntilAnswered(
    prepare: () => PreparedRequest,
    response: ServerResponse,
    gone: AbortSignal,
  ): Promise<void> {
    const { onRateLimit, pause = pauseOnTimer } = this.options;
    const backOff = new BackOff();
    let request = prepare();

    for (let retry = 0; ; retry++) {
      const result = await this.tryOnce(request, response, gone, retry);
      const { failure } = result;
      if (failure?.kind === 'busy') onRateLimit?.();
      if (failure?.kind === 'auth' || failure?.kind === 'quota') this.raise(faultOf(failure, request.model));

      // Once part of a reply has gone to the agent, only the agent can start it again.
      const cannotRetry = response.headersSent || gone.aborted;
      const isAboutTier = failure?.kind === 'request' && request.asksTier && !cannotRetry;
      if (isAboutTier && recordTierRejection(request.model, result.received)) {
        request = prepare();
        continue;
      }
      if (!failure || failure.kind === 'request' || cannotRetry) {
        result.deliver();
        return;
      }

      const waitMs = backOff.next(failure);
      if (waitMs === null) this.raise(faultOf(failure, request.model));
      await this.wait(gone, (signal) => pause(waitMs ?? 0, signal));
    }
  }

  private async tryOnce(
    whole: PreparedRequest,
    response: ServerResponse,
    gone: AbortSignal,
    retry: number,
  ): Promise<TryResult> {
    const reservation = await this.wait(gone, (signal) => this.reserve(whole, signal));
    const request =
      reservation.partial === undefined ? whole : { ...whole, ...whole.within(reservation.partial) };
    const startedAt = Date.now();
    const result = await relay(request, response, { ...this.options, secrets: this.secrets, signal: gone });

    const call = callOf(request, result, startedAt, retry);
    const exchange = { request: request.body, response: result.received };
    try {
      await this.offTheClock(() => reservation.settle(call, exchange));
    } catch (error) {
      this.raise({ kind: 'harness', message: `A call could not be recorded: ${messageOf(error)}` });
    }

    this.calls.push(call);
    this.options.onCall?.(call, exchange);
    this.learnFrom(request, result, call);
    return result;
  }

  private learnFrom(
    { model, counted }: PreparedRequest,
    { reading, isRouted }: TryResult,
    call: ModelCall,
  ): void {
    const { isRouter, shortensPrompts } = kindOf(model.provider);
    const isCountSound = call.error === null && !isRouted && !isRouter && !shortensPrompts;
    if (call.usage && isCountSound) this.history.remember(counted, call.usage);

    // The fault is recorded but not raised until the agent's next call, since this reply is paid
    // for and may be its last.
    this.fault ??= priceFault(reading?.service ?? [], model);

    const cut = cutByCap(call);
    if (!cut) return;
    this.fault ??= cut;
    this.refuseIfFaulted();
  }

  private async reserve(
    { worstCase, least, model }: PreparedRequest,
    signal: AbortSignal,
  ): Promise<Reservation> {
    try {
      return await this.options.account.reserve(worstCase, model.name, signal, least);
    } catch (error) {
      if (error instanceof CapReached) this.raise({ kind: 'cap', message: error.message });
      else if (!signal.aborted) this.raise({ kind: 'harness', message: messageOf(error) });
      throw error;
    }
  }

  /** Runs `waiting` with the agent's clock stopped. A fault, or the agent's disconnecting, aborts the wait. */
  private async wait<T>(gone: AbortSignal, waiting: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.refuseIfFaulted();
    gone.throwIfAborted();

    try {
      return await this.offTheClock(() => waiting(AbortSignal.any([gone, this.faulted.signal])));
    } catch (error) {
      this.refuseIfFaulted();
      throw error;
    }
  }

  private offTheClock<T>(waiting: () => Promise<T>): Promise<T> {
    return this.options.offTheClock?.(waiting) ?? waiting();
  }

  raise(fault: GatewayFault): void {
    this.fault ??= fault;
    this.faulted.abort(new Error(this.fault.message));
  }
}
