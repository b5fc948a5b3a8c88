import * as z from 'zod';
import { contentText } from '../../../../base/json.js';
import { errorMessage } from '../../../models/client.js';
import { mcpToolName } from '../../grant.js';
import { eventReader } from '../../stream/readers.js';
import type { Reader, ParsedOutput } from '../../stream/reading.js';

const step = { id: z.string(), status: z.string() };
const failure = z.object({ message: z.string() });

const itemSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({
    type: z.literal('command_execution'),
    ...step,
    command: z.string(),
    aggregated_output: z.string(),
  }),
  z.object({ type: z.literal('file_change'), ...step, changes: z.array(z.object({ path: z.string() })) }),
  z.object({
    type: z.literal('mcp_tool_call'),
    ...step,
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    result: z.object({ content: z.unknown() }).nullish(),
    error: failure.nullish(),
  }),
]);

const usageSchema = z
  .object({
    input_tokens: z.number(),
    cached_input_tokens: z.number(),
    cache_write_input_tokens: z.number().default(0),
    output_tokens: z.number(),
  })
  .transform((tokens) => ({
    input: tokens.input_tokens - tokens.cached_input_tokens - tokens.cache_write_input_tokens,
    cacheRead: tokens.cached_input_tokens,
    cacheWrite: tokens.cache_write_input_tokens,
    output: tokens.output_tokens,
  }));

/** `error` events are left out: one comes with each reconnect, and only the end of the turn decides. */
const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['item.started', 'item.completed']), item: itemSchema }),
  z.object({ type: z.literal('turn.completed'), usage: usageSchema.nullable().catch(null) }),
  z.object({ type: z.literal('turn.failed'), error: failure }),
]);

type ToolItem = Exclude<z.infer<typeof itemSchema>, { type: 'agent_message' }>;

function describeCall(item: ToolItem): { tool: string; input: unknown; output: string } {
  switch (item.type) {
    case 'command_execution':
      return { tool: 'exec_command', input: { command: item.command }, output: item.aggregated_output };
    case 'file_change':
      return { tool: 'apply_patch', input: { paths: item.changes.map(({ path }) => path) }, output: '' };
    case 'mcp_tool_call':
      return {
        tool: mcpToolName(item),
        input: item.arguments,
        output: item.error?.message ?? contentText(item.result?.content),
      };
  }
}

function readEvent(event: z.infer<typeof eventSchema>, reading: ParsedOutput): void {
  if (event.type === 'turn.completed') {
    reading.finished = true;
    reading.usage = event.usage;
  } else if (event.type === 'turn.failed') {
    reading.fail(errorMessage(event.error.message));
  } else if (event.item.type === 'agent_message') {
    if (event.type === 'item.completed') reading.say(event.item.text);
  } else {
    const { id, status } = event.item;
    const { tool, input, output } = describeCall(event.item);
    const problem = status === 'declined' ? 'denied' : 'error';
    if (!reading.hasCalled(id)) reading.callTool(id, tool, input);
    reading.settleTool(id, status === 'completed' ? 'ok' : problem, output);
  }
}

export function codexReader(): Reader {
  return eventReader(eventSchema, readEvent);
}
