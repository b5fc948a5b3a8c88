import { contentText, countOf, objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import type { ServedReply, Serving } from '../../codec.js';
import { withToolNames, type Message, type ToolDefinition } from '../../conversation.js';
import { writeError, writeTokenCount, writeUsage, type UsageNames } from '../openai.js';
import { readAssistant, writeAssistant } from './calling.js';

export const USAGE_NAMES: UsageNames = { input: 'prompt_tokens', output: 'completion_tokens' };

const isSystem = ({ role }: JsonObject) => role === 'system' || role === 'developer';

function readMessage(message: JsonObject): Message {
  if (message.role === 'assistant') return { role: 'assistant', ...readAssistant(message) };

  const text = contentText(message.content);
  if (message.role === 'tool') return { role: 'tool', callId: textOf(message.tool_call_id), name: '', text };
  return { role: 'user', text };
}

function readTool(tool: JsonObject): ToolDefinition {
  const { name, description, parameters } = objectOf(tool.function ?? tool.custom ?? tool);
  return {
    name: textOf(name ?? tool.type),
    description: textOf(description),
    parameters: objectOf(parameters),
  };
}

function finishReason({ truncated, toolCalls }: ServedReply): string {
  if (truncated) return 'length';
  return toolCalls.length > 0 ? 'tool_calls' : 'stop';
}

function envelope({ id, model }: ServedReply, object: string): JsonObject {
  return { id: `chatcmpl-${id}`, object, created: Math.floor(Date.now() / 1000), model };
}

export const serving: Serving = {
  endpoint: (path) => (path === '/v1/chat/completions' ? { action: 'generate' } : null),

  readRequest(body) {
    const messages = objectsOf(body.messages);
    const instructions = messages.filter(isSystem).map((message) => contentText(message.content));
    return {
      system: instructions.join('\n'),
      messages: withToolNames(messages.filter((message) => !isSystem(message)).map(readMessage)),
      tools: [...objectsOf(body.tools), ...objectsOf(body.functions)].map(readTool),
      maxOutputTokens: countOf(body.max_completion_tokens ?? body.max_tokens),
    };
  },

  writeReply: (reply) => ({
    ...envelope(reply, 'chat.completion'),
    choices: [{ index: 0, message: writeAssistant(reply), finish_reason: finishReason(reply) }],
    usage: reply.usage ? writeUsage(reply.usage, USAGE_NAMES) : undefined,
  }),

  writeStream(reply, request) {
    const chunk = (fields: JsonObject) => ({
      data: { ...envelope(reply, 'chat.completion.chunk'), ...fields },
    });
    const delta = (change: JsonObject, finish: string | null = null) =>
      chunk({ choices: [{ index: 0, delta: change, finish_reason: finish }] });
    const calls = objectsOf(writeAssistant(reply).tool_calls);
    const usage = objectOf(request.stream_options).include_usage === true ? reply.usage : null;

    return [
      delta({ role: 'assistant', content: '' }),
      ...(reply.text ? [delta({ content: reply.text })] : []),
      ...calls.map((call, index) => delta({ tool_calls: [{ index, ...call }] })),
      delta({}, finishReason(reply)),
      ...(usage ? [chunk({ choices: [], usage: writeUsage(usage, USAGE_NAMES) })] : []),
      { data: '[DONE]' },
    ];
  },

  writeTokenCount,
  writeError,
};
