import { contentText, objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import type { Calling } from '../../codec.js';
import type { Message, ToolCall } from '../../conversation.js';
import { bearer, readArguments } from '../openai.js';
import { isCutOff } from '../stop-reasons.js';

export function qualifiedName(namespace: unknown, name: unknown): string {
  const prefix = textOf(namespace).replace(/__$/, '');
  return prefix ? `${prefix}__${textOf(name)}` : textOf(name);
}

export function isCall(item: JsonObject): boolean {
  return textOf(item.type).endsWith('_call');
}

/** A built-in tool, such as `local_shell`, is named only by the type of its call. */
export function readCall(item: JsonObject): ToolCall {
  return {
    id: textOf(item.call_id),
    name: qualifiedName(item.namespace, item.name ?? textOf(item.type).replace(/_call$/, '')),
    input: item.input === undefined ? readArguments(item.arguments) : { input: item.input },
  };
}

export function writeCall({ id, name, input }: ToolCall): JsonObject {
  return { type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) };
}

export function isTruncated(response: JsonObject): boolean {
  return isCutOff(objectOf(response.incomplete_details).reason);
}

function writeItems(message: Message): JsonObject[] {
  switch (message.role) {
    case 'user':
      return [{ role: 'user', content: message.text }];
    case 'assistant': {
      const said = message.text ? [{ role: 'assistant', content: message.text }] : [];
      return message.native ?? [...said, ...message.toolCalls.map(writeCall)];
    }
    case 'tool':
      return [{ type: 'function_call_output', call_id: message.callId, output: message.text }];
  }
}

export const calling: Calling = {
  path: () => '/v1/responses',
  countPath: () => '/v1/responses/input_tokens',
  listPath: '/v1/models',
  headers: bearer,

  writeRequest: ({ model, system, messages, tools, maxOutputTokens, temperature, effort }) => ({
    model,
    temperature,
    reasoning: effort && { effort },
    instructions: system,
    max_output_tokens: maxOutputTokens,
    store: false,
    input: messages.flatMap(writeItems),
    tools: tools?.map(({ name, description, parameters }) => ({
      type: 'function',
      name,
      description,
      parameters,
      strict: false,
    })),
  }),

  readReply(body) {
    const items = objectsOf(body.output);
    const said = items.filter((item) => item.type === 'message').map((item) => contentText(item.content));
    return {
      text: said.join('\n'),
      toolCalls: items.filter(isCall).map(readCall),
      // Requests set `store: false`, so a reasoning item can be sent back only with its encrypted content.
      native: items.filter((item) => item.type !== 'reasoning' || item.encrypted_content),
      truncated: isTruncated(body),
    };
  },
};
