import { objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import type { Attachment, Metering } from '../../codec.js';
import { observeCharge } from '../charges.js';
import { attachmentAt, readUsage } from '../openai.js';
import { dearerTier, lowest, serverTool, toolType, usedField } from '../request-rules.js';
import { isCall, isTruncated, readCall } from './calling.js';
import { USAGE_NAMES } from './serving.js';
import { declaredTools } from './tools.js';

const CLIENT_TOOLS = ['function', 'custom', 'local_shell', 'apply_patch'];
const UNBOUNDED_FIELDS = [
  'previous_response_id',
  'conversation',
  'prompt',
  'background',
  'context_management',
];
const LAST_EVENTS = ['response.completed', 'response.incomplete', 'response.failed'];

function runsInClient(tool: JsonObject): boolean {
  if (tool.type === 'tool_search') return tool.execution === 'client';
  if (tool.type === 'shell') return objectOf(tool.environment).type === 'local';
  return CLIENT_TOOLS.includes(toolType(tool));
}

/** Whether an item refers to content that the server has stored, and would add to the prompt. */
function isStored(item: JsonObject): boolean {
  if (item.type === 'reasoning') return Boolean(item.id) && !item.encrypted_content && !item.content;
  return item.type === 'item_reference' || (item.type === undefined && item.role === undefined);
}

function attachmentOf(part: JsonObject): Attachment[] {
  if (part.type === 'input_image') return [attachmentAt(part.image_url)];
  if (part.type === 'input_file') return [attachmentAt(part.file_data)];
  return part.type === 'input_audio' ? [{ mediaType: 'audio', data: '' }] : [];
}

export const metering: Metering = {
  unbounded(body) {
    if (objectsOf(body.input).some(isStored)) return 'an input item that is stored at the provider';
    if (objectOf(body.reasoning).mode === 'pro') return 'the reasoning mode "pro"';

    const tool = declaredTools(body).find((declared) => !runsInClient(declared));
    return (
      serverTool(tool && toolType(tool)) ?? usedField(body, UNBOUNDED_FIELDS) ?? dearerTier(body.service_tier)
    );
  },

  thinkingBudget: () => 0,

  defaultTier: 'default',

  turnsField: 'input',

  unbilledParts(body) {
    if (body.truncation === 'auto') return null;

    const isDeferred = (tool: JsonObject) => Boolean(tool.defer_loading) || tool.type === 'namespace';
    return [
      ...objectsOf(body.tools).filter(isDeferred),
      ...objectsOf(body.input).filter(({ type }) => type === 'reasoning' || type === 'additional_tools'),
    ];
  },

  hasOutput: (event) =>
    'item' in event || 'delta' in event || objectsOf(objectOf(event.response ?? event).output).length > 0,

  hasErrorEvents: true,

  attachments: (body) =>
    objectsOf(body.input)
      .flatMap((item) => objectsOf(item.content ?? item.output))
      .flatMap(attachmentOf),

  limit(body, { tokens }) {
    const limit = lowest(tokens, body.max_output_tokens);
    body.max_output_tokens = limit;
    return limit;
  },

  observe(event, reading) {
    const isWhole = event.type === undefined && 'output' in event;
    const response = isWhole ? event : objectOf(event.response);
    reading.modelServed ??= textOf(response.model) || null;

    if (event.type === 'error') reading.error ??= event;
    if (event.type === 'response.output_item.done' && isCall(objectOf(event.item))) {
      reading.toolsCalled.push(readCall(objectOf(event.item)).name);
    }
    if (!isWhole && !LAST_EVENTS.includes(textOf(event.type))) return;

    // The last event repeats the output, except on servers that leave it empty there.
    const calls = objectsOf(response.output).filter(isCall);
    if (calls.length > 0) reading.toolsCalled = calls.map((call) => readCall(call).name);
    reading.isEnding = true;
    reading.truncated = isTruncated(response);
    reading.usage = readUsage(objectOf(response.usage), USAGE_NAMES);
    observeCharge(reading, objectOf(response.usage), response.service_tier);
    reading.error ??= response.error;
    if (response.status === 'failed') reading.error ??= { message: 'the response failed' };
  },
};
