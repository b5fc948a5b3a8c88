import { contentText, objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import type { Calling } from '../../codec.js';
import { joinTurns, type AssistantTurn, type Message } from '../../conversation.js';
import { isCutOff } from '../stop-reasons.js';

/** The API demands a limit. The gateway lowers it to the run's. */
const DEFAULT_MAX_TOKENS = 32_000;

export function writeBlocks({ text, toolCalls }: AssistantTurn): JsonObject[] {
  const calls = toolCalls.map(({ id, name, input }) => ({ type: 'tool_use', id, name, input }));
  return text ? [{ type: 'text', text }, ...calls] : calls;
}

export function readBlocks(content: unknown): AssistantTurn {
  const toolCalls = objectsOf(content)
    .filter((block) => block.type === 'tool_use')
    .map((block) => ({ id: textOf(block.id), name: textOf(block.name), input: objectOf(block.input) }));

  return { text: contentText(content), toolCalls };
}

function writeTurn(message: Message): { role: string; parts: JsonObject[] } {
  switch (message.role) {
    case 'user':
      return { role: 'user', parts: [{ type: 'text', text: message.text }] };
    case 'assistant':
      return { role: 'assistant', parts: message.native ?? writeBlocks(message) };
    case 'tool': {
      const { callId, text, isError } = message;
      return {
        role: 'user',
        parts: [{ type: 'tool_result', tool_use_id: callId, content: text, is_error: isError }],
      };
    }
  }
}

/** Anthropic caches a conversation only up to a block that is marked. */
function writeMessages(messages: Message[], cache = false): JsonObject[] {
  const turns = joinTurns(messages.map(writeTurn));
  const blocks = turns.at(-1)?.parts;
  if (cache) blocks?.push({ ...blocks.pop(), cache_control: { type: 'ephemeral' } });
  return turns.map(({ role, parts }) => ({ role, content: parts }));
}

export const calling: Calling = {
  path: () => '/v1/messages',
  listPath: '/v1/models',
  headers: (key) => ({ 'x-api-key': key }),
  versionHeaders: { 'anthropic-version': '2023-06-01' },
  countPath: () => '/v1/messages/count_tokens',

  writeRequest: ({ model, system, messages, tools, maxOutputTokens, temperature, effort, cache }) => ({
    model,
    system,
    temperature,
    output_config: effort && { effort },
    max_tokens: maxOutputTokens ?? DEFAULT_MAX_TOKENS,
    messages: writeMessages(messages, cache),
    tools: tools?.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: parameters,
    })),
  }),

  readReply: (body) => ({
    ...readBlocks(body.content),
    native: objectsOf(body.content),
    truncated: isCutOff(body.stop_reason),
  }),
};
