import * as z from 'zod';
import { parseJson } from '../../../../base/json.js';
import { sumUsage, type Usage } from '../../../../domain/usage.js';
import { eventReader } from '../../stream/readers.js';
import type { Reader, ParsedOutput } from '../../stream/reading.js';

const toolRequest = z.object({ toolCallId: z.string(), name: z.string(), arguments: z.unknown() });
const toolEnd = z.object({
  toolCallId: z.string(),
  success: z.boolean(),
  result: z.object({ content: z.string() }).nullish(),
  error: z.object({ message: z.string(), code: z.string().nullish() }).nullish(),
});

const eventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('assistant.message'),
    data: z.object({
      content: z.string(),
      toolRequests: z.array(toolRequest).default([]),
      parentToolCallId: z.string().nullish(),
    }),
  }),
  z.object({ type: z.literal('tool.execution_complete'), data: toolEnd }),
  z.object({
    type: z.literal('session.mcp_server_status_changed'),
    data: z.object({ serverName: z.string(), status: z.literal('failed') }),
  }),
  z.object({ type: z.literal('session.error'), data: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('result'), exitCode: z.number() }),
]);

const tokensSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadTokens: z.number(),
  cacheWriteTokens: z.number(),
});
const usageFileSchema = z.object({ modelMetrics: z.record(z.string(), z.object({ usage: tokensSchema })) });

function readToolEnd(
  { toolCallId, success, result, error }: z.infer<typeof toolEnd>,
  reading: ParsedOutput,
): void {
  const failure = error?.code === 'denied' ? 'denied' : 'error';
  reading.settleTool(toolCallId, success ? 'ok' : failure, result?.content ?? error?.message);
}

export function copilotReader(): Reader {
  // An error may be followed by a recovery, so it counts only if the result is a failure.
  let lastError = 'Copilot ended with an error.';

  return eventReader(eventSchema, (event, reading) => {
    switch (event.type) {
      case 'assistant.message': {
        const { content, toolRequests, parentToolCallId: parent } = event.data;
        const subagent = parent ? reading.subagentOf(parent) : undefined;
        reading.countTurn();
        reading.say(content, subagent);
        for (const call of toolRequests)
          reading.callTool(call.toolCallId, call.name, call.arguments, subagent);
        return;
      }
      case 'tool.execution_complete':
        readToolEnd(event.data, reading);
        return;
      case 'session.mcp_server_status_changed':
        reading.loseBackend(event.data.serverName);
        return;
      case 'session.error':
        lastError = event.data.message;
        return;
      case 'result':
        reading.finished = true;
        if (event.exitCode !== 0) reading.fail(lastError);
    }
  });
}

/** Copilot prints no token counts; it writes them to a file, with cache reads and writes inside the input. */
export function parseCopilotUsage(text: string): Usage | null {
  const models = Object.values(usageFileSchema.safeParse(parseJson(text)).data?.modelMetrics ?? {});
  if (models.length === 0) return null;

  return sumUsage(
    models.map(({ usage }) => ({
      input: usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens,
      cacheRead: usage.cacheReadTokens,
      cacheWrite: usage.cacheWriteTokens,
      output: usage.outputTokens,
    })),
  );
}
