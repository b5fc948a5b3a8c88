import type { Attachment, Metering, OutputLimit } from '../../codec.js';
import { isObject, objectOf, objectsOf, textOf, type JsonObject } from '../../json.js';
import { attachmentAt, readUsage } from '../openai.js';
import { dearerTier, lowest, replyCount, serverTool, usedField } from '../request-rules.js';
import { USAGE_NAMES } from './serving.js';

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

/**
 * OpenAI's reasoning models refuse `max_tokens`. Many compatible servers, DeepSeek and Ollama among them,
 * know only that name and ignore the newer one, which would leave the output unlimited.
 */
function limitField({ model, baseUrl }: OutputLimit): string {
  const isOpenAi = /\.(openai|azure)\.com\b/.test(baseUrl) || /^(gpt-[5-9]|o\d)/.test(model);
  return isOpenAi ? 'max_completion_tokens' : 'max_tokens';
}

function attachmentOf(part: JsonObject): Attachment[] {
  const type = textOf(part.type);
  if (type === 'image_url') return [attachmentAt(objectOf(part.image_url).url ?? part.image_url)];
  if (type === 'file') return [attachmentAt(objectOf(part.file).file_data)];
  return /audio|video/.test(type) ? [{ mediaType: type, data: '' }] : [];
}

export const metering: Metering = {
  unbounded(body) {
    const tool = objectsOf(body.tools).find(({ type }) => type !== 'function' && type !== 'custom');
    return serverTool(tool?.type) ?? usedField(body, UNBOUNDED_FIELDS) ?? dearerTier(body.service_tier);
  },

  attachments: (body) =>
    objectsOf(body.messages)
      .flatMap((message) => objectsOf(message.content))
      .flatMap(attachmentOf),

  limit(body, limit) {
    const tokens = lowest(limit.tokens, body.max_tokens, body.max_completion_tokens);
    delete body.max_tokens;
    delete body.max_completion_tokens;
    body[limitField(limit)] = tokens;

    if (body.stream === true) body.stream_options = { ...objectOf(body.stream_options), include_usage: true };
    return tokens * replyCount(body.n);
  },

  observe(event, reading) {
    reading.modelServed ??= textOf(event.model) || null;

    for (const choice of objectsOf(event.choices)) {
      const calls = objectsOf(objectOf(choice.delta ?? choice.message).tool_calls);
      const names = calls.map((call) => textOf(objectOf(call.function ?? call.custom).name));
      reading.toolsCalled.push(...names.filter((name) => name !== ''));
      reading.isEnding ||= Boolean(choice.finish_reason) || isObject(choice.message);
      reading.truncated ||= choice.finish_reason === 'length';
    }

    // Counts that come before the model has finished are only the total so far.
    if (reading.isEnding && isObject(event.usage)) reading.usage = readUsage(event.usage, USAGE_NAMES);
  },

  isUnasked: (event, request) =>
    isObject(event.usage) &&
    objectsOf(event.choices).length === 0 &&
    objectOf(request.stream_options).include_usage !== true,
};
