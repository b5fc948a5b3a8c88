import * as z from 'zod';
import type { Judge } from '../../domain/grading.js';
import type { Message, Reply } from '../../runtime/models/conversation.js';
import { readVerdict } from './verdict.js';

const MOST_TRIES = 3;

/** One call to the judge's model. Null when it cannot be reached or is out of money. */
export type CallJudge = (
  system: string,
  messages: Message[],
) => Promise<Pick<Reply, 'text' | 'truncated'> | null>;

function instructionsFor(schema: z.ZodType): string {
  const shape = JSON.stringify(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
  return `Reply with one JSON value that fits this JSON Schema, and with nothing else.\n${shape}`;
}

/** A judge that asks again, saying what was wrong, when it cannot read a verdict. */
export function retryingJudge(call: CallJudge, samples: number): Judge {
  return {
    samples,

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
