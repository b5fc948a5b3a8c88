import { objectOf, parseJson } from '../../../base/json.js';
import { CODECS } from '../../../runtime/models/apis/table.js';
import type { AssistantTurn, Message } from '../../../runtime/models/conversation.js';
import { replyIn } from '../../../runtime/models/reply.js';
import type { StoredCall } from '../../../storage/runs/calls/format.js';
import type { Attributes } from './otlp.js';

/** Messages in the shape of OpenTelemetry's GenAI conventions. */

const textParts = (content: string) => (content ? [{ type: 'text', content }] : []);

function assistantParts({ text, toolCalls }: AssistantTurn): object[] {
  const calls = toolCalls.map(({ id, name, input }) => ({ type: 'tool_call', id, name, arguments: input }));
  return [...textParts(text), ...calls];
}

function partsOf(message: Message): object[] {
  switch (message.role) {
    case 'user':
      return textParts(message.text);
    case 'assistant':
      return assistantParts(message);
    case 'tool':
      return [{ type: 'tool_call_response', id: message.callId, response: message.text }];
  }
}

export function inputMessages(messages: readonly Message[]): string {
  return JSON.stringify(messages.map((message) => ({ role: message.role, parts: partsOf(message) })));
}

export function outputMessages(turn: AssistantTurn, finishReason = 'stop'): string {
  return JSON.stringify([{ role: 'assistant', parts: assistantParts(turn), finish_reason: finishReason }]);
}

function finishReasonOf({ error, truncated }: StoredCall, { toolCalls }: AssistantTurn): string {
  if (error !== null) return 'error';
  if (truncated) return 'length';
  return toolCalls.length > 0 ? 'tool_call' : 'stop';
}

/** The prompt and reply of a call. A reply that is an error is kept as it came. */
export function contentAttributes(call: StoredCall): Attributes {
  const request = CODECS[call.api].serving.readRequest(objectOf(parseJson(call.request)));
  const tools = request.tools.map((tool) => ({ type: 'function', ...tool }));
  const reply = replyIn(call.api, call.response);
  const finishReason = finishReasonOf(call, reply);

  return {
    'gen_ai.request.max_tokens': request.maxOutputTokens,
    'gen_ai.system_instructions': request.system ? JSON.stringify(textParts(request.system)) : null,
    'gen_ai.tool.definitions': tools.length > 0 ? JSON.stringify(tools) : null,
    'gen_ai.input.messages': inputMessages(request.messages),
    'gen_ai.output.messages': outputMessages(reply, finishReason),
    'gen_ai.response.finish_reasons': [finishReason],
    'assay.response.body': call.error === null ? null : call.response,
  };
}
