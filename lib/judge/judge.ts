import * as z from 'zod';
import type { Gateway } from '../gateway/contract.js';
import type { Judge } from '../grading/contract.js';
import { callModel, ModelError } from '../models/client.js';
import type { Message, Reply } from '../models/conversation.js';
import type { Model } from '../models/model.js';
import { readVerdict } from './verdict.js';

const MOST_TRIES = 3;

export interface JudgeOptions {
  model: Model;
  samples: number;
  /** It must listen on a port. */
  gateway: Gateway;
  signal?: AbortSignal;
}

function instructionsFor(schema: z.ZodType): string {
  const shape = JSON.stringify(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
  return `Reply with one JSON value that fits this JSON Schema, and with nothing else.\n${shape}`;
}

function refusesTemperature(error: unknown): boolean {
  return error instanceof ModelError && error.status < 500 && /temperature/i.test(error.message);
}

/** A judge whose calls go through a gateway, and so count against the cap. */
export function createJudge({
  model,
  samples,
  gateway,
  signal,
}: JudgeOptions): Judge & { modelServed(): string | null } {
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
  // Reasoning models refuse a temperature, and a refusal costs nothing, so the provider is the one to ask.
  let temperature: number | undefined = 0;

  async function call(system: string, messages: Message[]): Promise<Reply | null> {
    const isTempered = temperature !== undefined;
    try {
      return await callModel({ ...target, system, messages, temperature });
    } catch (error) {
      signal?.throwIfAborted();
      if (!isTempered || !refusesTemperature(error)) return null;

      temperature = undefined;
      return call(system, messages);
    }
  }

  return {
    samples,
    modelServed: () => gateway.calls.findLast(({ modelServed }) => modelServed)?.modelServed ?? null,

    async ask(prompt, schema) {
      const system = instructionsFor(schema);
      const messages: Message[] = [{ role: 'user', text: prompt }];

      for (let tries = 0; tries < MOST_TRIES; tries++) {
        const reply = await call(system, messages);
        if (!reply) return null;

        const parsed = readVerdict(reply.text, schema);
        if ('value' in parsed) return parsed.value;
        // Another try would be cut off in the same place, at the same price.
        if (reply.truncated) return null;

        messages.push(
          { role: 'assistant', text: reply.text.trim() || '(nothing)', toolCalls: [] },
          {
            role: 'user',
            text: `That reply cannot be used.\n${parsed.problem}\nSend only the corrected JSON.`,
          },
        );
      }
      return null;
    },
  };
}
