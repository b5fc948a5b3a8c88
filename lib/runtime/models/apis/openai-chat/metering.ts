import {
  contentText,
  countOf,
  isObject,
  objectOf,
  objectsOf,
  textOf,
  type JsonObject,
} from '../../../../base/json.js';
import type { Attachment, Metering } from '../../codec.js';
import { observeCharge } from '../charges.js';
import { attachmentAt, readUsage } from '../openai.js';
import { dearerTier, isSet, lowest, replyCount, serverTool, toolType, usedField } from '../request-rules.js';
import { isCutOff, isFailure } from '../stop-reasons.js';
import { USAGE_NAMES } from './serving.js';

const CLIENT_TOOLS = ['function', 'custom'];

/** OpenAI's own, then those with which compatible servers search the web or switch models. */
const UNBOUNDED_FIELDS = [
  'web_search_options',
  'audio',
  'prediction',
  'search_parameters',
  'plugins',
  'models',
  'fallbacks',
  'best_of',
];

/** Where compatible servers keep an earlier turn's thoughts, which a chat template may or may not show the model. */
const THOUGHT_FIELDS = ['reasoning', 'reasoning_content', 'reasoning_details', 'thinking_blocks'];

function thoughtsOf(message: JsonObject): unknown[] {
  if (contentText(message.content).includes('</think>')) return [message];
  return THOUGHT_FIELDS.flatMap((name) => message[name] ?? []);
}

/** Whether a choice has any output. The first chunk has only a role, and one that ends in an error may be empty. */
function saysAnything(choice: JsonObject): boolean {
  const { role, ...said } = objectOf(choice.delta ?? choice.message);
  return Object.values(said).some(isSet);
}

function attachmentOf(part: JsonObject): Attachment[] {
  const type = textOf(part.type);
  if (type === 'image_url') return [attachmentAt(objectOf(part.image_url).url ?? part.image_url)];
  if (type === 'file') return [attachmentAt(objectOf(part.file).file_data)];
  return /audio|video/.test(type) ? [{ mediaType: type, data: '' }] : [];
}

export const metering: Metering = {
  unbounded(body) {
    const types = objectsOf(body.tools).map(toolType);
    return (
      serverTool(types.find((type) => !CLIENT_TOOLS.includes(type))) ??
      usedField(body, UNBOUNDED_FIELDS) ??
      dearerTier(body.service_tier)
    );
  },

  attachments: (body) =>
    objectsOf(body.messages)
      .flatMap((message) => objectsOf(message.content))
      .flatMap(attachmentOf),

  limit(body, limit) {
    const tokens = lowest(limit.tokens, body.max_tokens, body.max_completion_tokens);
    delete body.max_tokens;
    delete body.max_completion_tokens;
    body[limit.field] = tokens;

    if (body.stream === true) body.stream_options = { ...objectOf(body.stream_options), include_usage: true };
    return tokens;
  },

  replies: (body) => replyCount(body.n),

  thinkingBudget: (body) =>
    countOf(objectOf(body.reasoning).max_tokens ?? objectOf(body.thinking).budget_tokens) ?? 0,

  defaultTier: 'default',

  turnsField: 'messages',

  unbilledParts: (body) =>
    body.truncate_prompt_tokens ? null : objectsOf(body.messages).flatMap(thoughtsOf),

  hasOutput: (event) => objectsOf(event.choices).some(saysAnything),

  observe(event, reading) {
    reading.modelServed ??= textOf(event.model) || null;
    observeCharge(reading, objectOf(event.usage), event.service_tier);

    for (const choice of objectsOf(event.choices)) {
      const calls = objectsOf(objectOf(choice.delta ?? choice.message).tool_calls);
      const names = calls.map((call) => textOf(objectOf(call.function ?? call.custom).name));
      reading.toolsCalled.push(...names.filter((name) => name !== ''));
      reading.isEnding ||= Boolean(choice.finish_reason) || isObject(choice.message);
      reading.truncated ||= isCutOff(choice.finish_reason);
      reading.error ??= choice.error;
      if (isFailure(choice.finish_reason))
        reading.error ??= { message: `the reply ended with "${textOf(choice.finish_reason)}"` };
    }

    // Counts that come before the model has finished are only the total so far.
    if (reading.isEnding && isObject(event.usage)) reading.usage = readUsage(event.usage, USAGE_NAMES);
  },

  isUnasked: (event, request) =>
    isObject(event.usage) &&
    objectsOf(event.choices).length === 0 &&
    objectOf(request.stream_options).include_usage !== true,
};
