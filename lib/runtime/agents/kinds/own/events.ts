import * as z from 'zod';
import { eventReader } from '../../stream/readers.js';
import type { Reader, ParsedOutput } from '../../stream/reading.js';

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_call'), id: z.string(), tool: z.string(), input: z.unknown() }),
  z.object({
    type: z.literal('tool_result'),
    id: z.string(),
    status: z.enum(['ok', 'error', 'denied']),
    output: z.string(),
  }),
  z.object({
    type: z.literal('end'),
    problem: z
      .object({ kind: z.enum(['apiError', 'backendError', 'unanswered']), message: z.string() })
      .optional(),
  }),
]);

/** A line of output from one of Assay's own agent programs. */
export type ProgramEvent = z.infer<typeof eventSchema>;

function readEvent(event: ProgramEvent, reading: ParsedOutput): void {
  switch (event.type) {
    case 'text':
      reading.say(event.text);
      return;
    case 'tool_call':
      reading.callTool(event.id, event.tool, event.input);
      return;
    case 'tool_result':
      reading.settleTool(event.id, event.status, event.output);
      return;
    case 'end':
      reading.finished = true;
      if (!event.problem) return;
      reading.answer = null;
      reading[event.problem.kind] = event.problem.message;
  }
}

export function programReader(): Reader {
  return eventReader(eventSchema, readEvent);
}
