import { contentText, countOf, objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import { typedEvent, type ServedReply, type ServerEvent, type Serving } from '../../codec.js';
import { withToolNames, type Message, type ToolCall } from '../../conversation.js';
import { writeError, writeTokenCount, writeUsage, type UsageNames } from '../openai.js';
import { isCall, readCall, writeCall } from './calling.js';
import { declaredTools, readTool } from './tools.js';

export const USAGE_NAMES: UsageNames = { input: 'input_tokens', output: 'output_tokens' };

function readItem(item: JsonObject): Message[] {
  if (isCall(item)) return [{ role: 'assistant', text: '', toolCalls: [readCall(item)] }];
  if (textOf(item.type).endsWith('_call_output')) {
    return [{ role: 'tool', callId: textOf(item.call_id), name: '', text: contentText(item.output) }];
  }

  const text = contentText(item.content);
  if (item.role === 'assistant') return [{ role: 'assistant', text, toolCalls: [] }];
  return item.role === 'user' ? [{ role: 'user', text }] : [];
}

/** The API lists the text and each call of one turn as separate items. */
function readItems(items: JsonObject[]): Message[] {
  const messages: Message[] = [];

  for (const message of items.flatMap(readItem)) {
    const last = messages.at(-1);
    const isSameTurn = message.role === 'assistant' && last?.role === 'assistant' && message.text === '';
    if (isSameTurn) last.toolCalls.push(...message.toolCalls);
    else messages.push(message);
  }
  return withToolNames(messages);
}

/** A call takes the form in which its tool was declared: in a namespace, or with free text as its input. */
function writeCallItem(call: ToolCall, request: JsonObject): JsonObject {
  const tool = declaredTools(request).find((declared) => readTool(declared).name === call.name);
  const named = { id: `fc_${call.id}`, name: tool?.name ?? call.name, namespace: tool?.namespace };

  if (tool?.type !== 'custom') return { ...writeCall(call), ...named, status: 'completed' };
  return {
    type: 'custom_tool_call',
    call_id: call.id,
    ...named,
    input: call.input.input,
    status: 'completed',
  };
}

function writeReply(reply: ServedReply, request: JsonObject): JsonObject {
  const content = [{ type: 'output_text', text: reply.text, annotations: [] }];
  const message = { type: 'message', id: `msg_${reply.id}`, role: 'assistant', status: 'completed', content };

  return {
    id: `resp_${reply.id}`,
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    model: reply.model,
    status: reply.truncated ? 'incomplete' : 'completed',
    incomplete_details: reply.truncated ? { reason: 'max_output_tokens' } : null,
    output: [
      ...(reply.text ? [message] : []),
      ...reply.toolCalls.map((call) => writeCallItem(call, request)),
    ],
    usage: reply.usage && writeUsage(reply.usage, USAGE_NAMES),
  };
}

function itemEvents(item: JsonObject, index: number): ServerEvent[] {
  const event = (type: string, fields: JsonObject) =>
    typedEvent(`response.${type}`, { output_index: index, item_id: item.id, ...fields });
  const added = (empty: JsonObject) =>
    event('output_item.added', { item: { ...item, status: 'in_progress', ...empty } });
  const done = event('output_item.done', { item });

  if (item.type === 'custom_tool_call') return [added({ input: '' }), done];
  if (item.type === 'function_call') {
    return [
      added({ arguments: '' }),
      event('function_call_arguments.delta', { delta: item.arguments }),
      event('function_call_arguments.done', { arguments: item.arguments }),
      done,
    ];
  }

  const part = objectOf(objectsOf(item.content)[0]);
  return [
    added({ content: [] }),
    event('content_part.added', { content_index: 0, part: { ...part, text: '' } }),
    event('output_text.delta', { content_index: 0, delta: part.text }),
    event('output_text.done', { content_index: 0, text: part.text }),
    event('content_part.done', { content_index: 0, part }),
    done,
  ];
}

export const serving: Serving = {
  endpoint(path) {
    if (path === '/v1/responses') return { action: 'generate' };
    return path === '/v1/responses/input_tokens' ? { action: 'count' } : null;
  },

  readRequest(body) {
    const items =
      typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : objectsOf(body.input);
    const instructions = items.filter(({ role }) => role === 'system' || role === 'developer');
    const system = [textOf(body.instructions), ...instructions.map((item) => contentText(item.content))];
    return {
      system: system.filter((text) => text !== '').join('\n'),
      messages: readItems(items),
      tools: declaredTools(body).map(readTool),
      maxOutputTokens: countOf(body.max_output_tokens),
    };
  },

  writeReply,

  writeStream(reply, request) {
    const response = writeReply(reply, request);
    const opening = { ...response, status: 'in_progress', incomplete_details: null, output: [], usage: null };
    const events = [
      typedEvent('response.created', { response: opening }),
      ...objectsOf(response.output).flatMap(itemEvents),
      typedEvent(`response.${textOf(response.status)}`, { response }),
    ];
    return events.map(({ event, data }, index) => ({
      event,
      data: { ...objectOf(data), sequence_number: index },
    }));
  },

  writeTokenCount,
  writeError,
};
