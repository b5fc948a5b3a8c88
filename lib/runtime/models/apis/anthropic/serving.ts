import { contentText, countOf, objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import {
  typedEvent,
  type DetailedUsage,
  type ServedReply,
  type ServerEvent,
  type Serving,
} from '../../codec.js';
import { withToolNames, type Message } from '../../conversation.js';
import { readBlocks, writeBlocks } from './calling.js';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function readMessage({ role, content }: JsonObject): Message[] {
  if (role === 'system') return [];
  if (role === 'assistant') return [{ role, ...readBlocks(content) }];

  const results = objectsOf(content)
    .filter((block) => block.type === 'tool_result')
    .map((block): Message => ({
      role: 'tool',
      callId: textOf(block.tool_use_id),
      name: '',
      text: contentText(block.content),
      isError: block.is_error === true,
    }));
  const text = contentText(content);
  return text ? [...results, { role: 'user', text }] : results;
}

/** Newer models also take instructions as messages in the middle of a conversation. */
function readSystem(body: JsonObject): string {
  const later = objectsOf(body.messages).filter(({ role }) => role === 'system');
  return [body.system, ...later.map(({ content }) => content)].map(contentText).filter(Boolean).join('\n');
}

/** The request's tools, and any that a `tool_addition` block in a message adds. */
export function declaredTools(body: JsonObject): JsonObject[] {
  const blocks = objectsOf(body.messages).flatMap(({ content }) => objectsOf(content));
  const added = blocks
    .filter(({ type }) => type === 'tool_addition')
    .map(({ tool }) => objectOf(tool).definition);
  return [...objectsOf(body.tools), ...objectsOf(added)];
}

function writeUsage({ input, cacheRead, cacheWrite, cacheWrite1h = 0, output }: DetailedUsage): JsonObject {
  return {
    input_tokens: input,
    cache_read_input_tokens: cacheRead,
    cache_creation_input_tokens: cacheWrite,
    cache_creation: {
      ephemeral_5m_input_tokens: cacheWrite - cacheWrite1h,
      ephemeral_1h_input_tokens: cacheWrite1h,
    },
    output_tokens: output,
  };
}

function stopReason({ truncated, toolCalls }: ServedReply): string {
  if (truncated) return 'max_tokens';
  return toolCalls.length > 0 ? 'tool_use' : 'end_turn';
}

function writeReply(reply: ServedReply): JsonObject {
  return {
    id: `msg_${reply.id}`,
    type: 'message',
    role: 'assistant',
    model: reply.model,
    content: writeBlocks(reply),
    stop_reason: stopReason(reply),
    stop_sequence: null,
    usage: reply.usage ? writeUsage(reply.usage) : undefined,
  };
}

function blockEvents(block: JsonObject, index: number): ServerEvent[] {
  const isText = block.type === 'text';
  const empty = isText ? { ...block, text: '' } : { ...block, input: {} };
  const delta = isText
    ? { type: 'text_delta', text: block.text }
    : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) };

  return [
    typedEvent('content_block_start', { index, content_block: empty }),
    typedEvent('content_block_delta', { index, delta }),
    typedEvent('content_block_stop', { index }),
  ];
}

export const serving: Serving = {
  endpoint(path) {
    if (path === '/v1/messages') return { action: 'generate' };
    return path === '/v1/messages/count_tokens' ? { action: 'count' } : null;
  },

  readRequest: (body) => ({
    system: readSystem(body),
    messages: withToolNames(objectsOf(body.messages).flatMap(readMessage)),
    tools: declaredTools(body).map((tool) => ({
      name: textOf(tool.name ?? tool.type),
      description: textOf(tool.description),
      parameters: objectOf(tool.input_schema),
    })),
    maxOutputTokens: countOf(body.max_tokens),
  }),

  writeReply,

  writeStream(reply) {
    const opening = writeReply({
      ...reply,
      usage: reply.usage && { ...reply.usage, output: Math.min(1, reply.usage.output) },
    });
    return [
      typedEvent('message_start', { message: { ...opening, content: [], stop_reason: null } }),
      ...writeBlocks(reply).flatMap(blockEvents),
      typedEvent('message_delta', {
        delta: { stop_reason: stopReason(reply), stop_sequence: null },
        usage: reply.usage ? { output_tokens: reply.usage.output } : undefined,
      }),
      typedEvent('message_stop'),
    ];
  },

  writeTokenCount: (tokens) => ({ input_tokens: tokens }),
  writeError: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? 'api_error', message },
  }),
};
