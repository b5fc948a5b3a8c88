import * as z from 'zod';
import { eventReader } from '../../stream/readers.js';
import type { Reader, ParsedOutput } from '../../stream/reading.js';

const failure = z.object({ type: z.string().optional(), message: z.string().optional() }).optional();

/** Thinking tokens are in the total and in no other field. */
const statsSchema = z
  .object({ total_tokens: z.number(), input_tokens: z.number(), cached: z.number() })
  .transform((stats) => ({
    input: stats.input_tokens - stats.cached,
    cacheRead: stats.cached,
    cacheWrite: 0,
    output: stats.total_tokens - stats.input_tokens,
  }));

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({
    type: z.literal('tool_use'),
    tool_id: z.string(),
    tool_name: z.string(),
    parameters: z.unknown(),
  }),
  z.object({
    type: z.literal('tool_result'),
    tool_id: z.string(),
    status: z.string(),
    output: z.string().optional(),
    error: failure,
  }),
  z.object({
    type: z.literal('result'),
    status: z.string(),
    error: failure,
    stats: statsSchema.nullable().catch(null),
  }),
]);

function readEvent(event: z.infer<typeof eventSchema>, reading: ParsedOutput): void {
  switch (event.type) {
    case 'message':
      reading.sayMore(event.content);
      return;
    case 'tool_use':
      reading.callTool(event.tool_id, event.tool_name, event.parameters);
      return;
    case 'tool_result': {
      const problem = event.error?.type === 'policy_violation' ? 'denied' : 'error';
      const output = event.output ?? event.error?.message;
      reading.settleTool(event.tool_id, event.status === 'success' ? 'ok' : problem, output);
      return;
    }
    case 'result':
      reading.finished = true;
      reading.usage = event.stats;
      if (event.status !== 'success') reading.fail(event.error?.message ?? 'Gemini ended with an error.');
  }
}

export function geminiReader(): Reader {
  return eventReader(eventSchema, readEvent);
}
