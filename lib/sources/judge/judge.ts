import type { Judge } from '../../domain/grading.js';
import type { Model } from '../../domain/model.js';
import type { Gateway } from '../../runtime/gateway/contract.js';
import { callModel, ModelError } from '../../runtime/models/client.js';
import type { Message, Reply } from '../../runtime/models/conversation.js';
import { retryingJudge } from './asking.js';

export interface JudgeOptions {
  model: Model;
  samples: number;
  /** It must listen on a port. */
  gateway: Gateway;
  signal?: AbortSignal;
}

function refusesTemperature(error: unknown): boolean {
  return error instanceof ModelError && error.status < 500 && /temperature/i.test(error.message);
}

/** A judge whose calls go through a gateway, and so count against the cap. */
export function createJudge({ model, samples, gateway, signal }: JudgeOptions): Judge {
  const [api] = model.apis;
  if (gateway.port === null || !api)
    throw new Error('The judge needs a gateway on a port, and a model with an API.');

  const target = {
    api,
    baseUrl: gateway.baseUrl(gateway.port),
    key: gateway.token,
    model: model.name,
    signal,
  };
  // Reasoning models reject a temperature. A rejected call is free, so try 0 first and drop it if the provider objects.
  let temperature: number | undefined = 0;

  async function call(system: string, messages: Message[]): Promise<Reply | null> {
    const sentTemperature = temperature !== undefined;
    try {
      return await callModel({ ...target, system, messages, temperature });
    } catch (error) {
      signal?.throwIfAborted();
      if (!sentTemperature || !refusesTemperature(error)) return null;

      temperature = undefined;
      return call(system, messages);
    }
  }

  return retryingJudge(call, samples);
}
