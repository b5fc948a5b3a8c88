import { contentText, objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import type { Calling } from '../../codec.js';
import type { AssistantTurn, Message } from '../../conversation.js';
import { bearer, readArguments } from '../openai.js';
import { isCutOff } from '../stop-reasons.js';

export function writeAssistant({ text, toolCalls }: AssistantTurn): JsonObject {
  if (toolCalls.length === 0) return { role: 'assistant', content: text };

  const calls = toolCalls.map(({ id, name, input }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  return { role: 'assistant', content: text || null, tool_calls: calls };
}

export function readAssistant(message: JsonObject): AssistantTurn {
  const toolCalls = objectsOf(message.tool_calls).map((call) => {
    const called = objectOf(call.function ?? call.custom);
    return { id: textOf(call.id), name: textOf(called.name), input: readArguments(called.arguments) };
  });

  return { text: contentText(message.content), toolCalls };
}

function writeMessage(message: Message): JsonObject[] {
  switch (message.role) {
    case 'user':
      return [{ role: 'user', content: message.text }];
    case 'assistant':
      return message.native ?? [writeAssistant(message)];
    case 'tool':
      return [{ role: 'tool', tool_call_id: message.callId, content: message.text }];
  }
}

export const calling: Calling = {
  path: () => '/v1/chat/completions',
  listPath: '/v1/models',
  headers: bearer,

  writeRequest: ({ model, system, messages, tools, maxOutputTokens, temperature, effort }) => ({
    model,
    temperature,
    reasoning_effort: effort,
    max_completion_tokens: maxOutputTokens,
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages.flatMap(writeMessage)],
    tools: tools?.map(({ name, description, parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    })),
  }),

  readReply(body) {
    const choice = objectOf(objectsOf(body.choices)[0]);
    const message = objectOf(choice.message);
    return { ...readAssistant(message), native: [message], truncated: isCutOff(choice.finish_reason) };
  },
};
