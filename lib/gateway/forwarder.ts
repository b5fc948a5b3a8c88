import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { CapReached, type ModelCall, type Reservation } from '../budget/purse.js';
import type { Model } from '../models/model.js';
import { costOf } from '../models/price.js';
import { keyOf } from '../models/provider-address.js';
import { messageOf } from '../spec/input-error.js';
import { BackOff } from './back-off.js';
import type { GatewayFault, GatewayOptions } from './contract.js';
import type { Failure, TryResult } from './try-result.js';
import type { Prepared } from './prepare.js';
import { Refusal, STOP_STATUS } from './refusal.js';
import { relay } from './relay.js';

function callOf(
  { api, model, toolsOffered }: Prepared,
  result: TryResult,
  startedAt: number,
  retry: number,
): ModelCall {
  const { status, usage, reading, failure } = result;
  return {
    model: model.name,
    api,
    startedAt,
    durationMs: Date.now() - startedAt,
    retry,
    status,
    error: failure?.message ?? null,
    modelServed: reading?.modelServed ?? null,
    usage: usage && {
      input: usage.input,
      cacheRead: usage.cacheRead,
      cacheWrite: usage.cacheWrite,
      output: usage.output,
    },
    cost: usage && costOf(usage, model.price),
    toolsOffered,
    toolsCalled: reading?.toolsCalled ?? [],
    truncated: reading?.truncated ?? false,
  };
}

function faultOf({ kind, message }: Failure, { name, provider }: Model): GatewayFault {
  const who = `The provider "${provider?.name ?? name}"`;
  const credential = provider?.apiKeyEnv ? `the key in ${provider.apiKeyEnv}` : 'the credential';

  if (kind === 'auth') return { kind, message: `${who} refused ${credential} (${message}).` };
  if (kind === 'quota')
    return { kind, message: `${who} says that the account's quota is used up (${message}).` };
  return { kind: 'provider', message: `${who} kept failing on "${name}" (${message}).` };
}

/** Carries an attempt's calls to their providers: reserve, send, settle, and try again where that can help. */
export class Forwarder {
  readonly calls: ModelCall[] = [];
  readonly faulted = new AbortController();
  fault: GatewayFault | null = null;
  private readonly open = new Set<Promise<void>>();

  constructor(private readonly options: GatewayOptions) {}

  /** `gone` aborts when nobody is left to read the response. Throws a `Refusal` when there is none to give. */
  async forward(request: Prepared, response: ServerResponse, gone: AbortSignal): Promise<void> {
    const forwarding = this.tryUntilAnswered(request, response, gone);
    this.open.add(forwarding);
    await forwarding.finally(() => this.open.delete(forwarding));
  }

  /** Resolves once every open call is settled. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.open);
  }

  refuseIfFaulted(): void {
    if (this.fault) throw new Refusal(STOP_STATUS, this.fault.message);
  }

  private async tryUntilAnswered(
    request: Prepared,
    response: ServerResponse,
    gone: AbortSignal,
  ): Promise<void> {
    const { provider } = request.model;
    if (provider?.apiKeyEnv && !this.options.login && !keyOf(provider, this.options.env)) {
      this.raise({ kind: 'auth', message: `${provider.apiKeyEnv} is not set where the worker runs.` });
    }

    const backOff = new BackOff();
    for (let retry = 0; ; retry++) {
      const result = await this.tryOnce(request, response, gone, retry);
      const { failure } = result;
      if (failure?.kind === 'busy') this.options.onRateLimit?.();
      if (failure?.kind === 'auth' || failure?.kind === 'quota') this.raise(faultOf(failure, request.model));

      // Once part of a reply has gone to the agent, only the agent can start it again.
      if (!failure || failure.kind === 'request' || response.headersSent || gone.aborted) {
        result.deliver();
        return;
      }

      const waitMs = backOff.next(failure);
      if (waitMs === null) this.raise(faultOf(failure, request.model));
      await this.wait(gone, (signal) => sleep(waitMs ?? 0, undefined, { signal }));
    }
  }

  private async tryOnce(
    request: Prepared,
    response: ServerResponse,
    gone: AbortSignal,
    retry: number,
  ): Promise<TryResult> {
    const reservation = await this.wait(gone, (signal) => this.reserve(request, signal));
    const startedAt = Date.now();
    const result = await relay(request, response, this.options, gone);

    const call = callOf(request, result, startedAt, retry);
    try {
      await this.offTheClock(() =>
        reservation.settle(call, { request: request.body, response: result.received }),
      );
    } catch (error) {
      this.raise({ kind: 'harness', message: `A call could not be recorded: ${messageOf(error)}` });
    }
    this.calls.push(call);
    return result;
  }

  private async reserve({ worstCase, model }: Prepared, signal: AbortSignal): Promise<Reservation> {
    try {
      return await this.options.purse.reserve(worstCase, model.name, signal);
    } catch (error) {
      if (error instanceof CapReached) this.raise({ kind: 'cap', message: error.message });
      else if (!signal.aborted) this.raise({ kind: 'harness', message: messageOf(error) });
      throw error;
    }
  }

  /** Waits with the agent's clock stopped, until a fault or until the agent has gone. */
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

  private raise(fault: GatewayFault): void {
    this.fault ??= fault;
    this.faulted.abort(new Error(this.fault.message));
  }
}
