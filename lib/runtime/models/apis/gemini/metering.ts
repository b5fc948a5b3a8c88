import { countOf, isObject, objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import type { Attachment, DetailedUsage, Metering } from '../../codec.js';
import { observeCharge } from '../charges.js';
import { dearerTier, lowest, replyCount, serverTool, usedField } from '../request-rules.js';
import { readParts } from './calling.js';
import { field, listField, snakeCase } from './fields.js';

const configOf = (body: JsonObject) => objectOf(field(body, 'generationConfig'));

/** Sets a field under one spelling only, since the API would read either. */
function setField(holder: JsonObject, name: string, value: unknown): void {
  Reflect.deleteProperty(holder, snakeCase(name));
  holder[name] = value;
}

function attachmentsOf(part: JsonObject): Attachment[] {
  if (field(part, 'fileData')) return [{ mediaType: '', data: null }];

  const inline = field(part, 'inlineData');
  if (isObject(inline)) return [{ mediaType: textOf(field(inline, 'mimeType')), data: textOf(inline.data) }];
  return listField(objectOf(field(part, 'functionResponse')), 'parts').flatMap(attachmentsOf);
}

/** The prompt count includes cached tokens, and thoughts are counted separately. The API omits counts of 0. */
function readUsage(counts: JsonObject): DetailedUsage | null {
  const count = (name: string) => countOf(counts[`${name}TokenCount`]) ?? 0;
  const cacheRead = count('cachedContent');
  if (count('prompt') === 0) return null;

  return {
    input: Math.max(0, count('prompt') - cacheRead) + count('toolUsePrompt'),
    cacheRead,
    cacheWrite: 0,
    output: count('candidates') + count('thoughts'),
  };
}

export const metering: Metering = {
  unbounded(body) {
    const modalities = [field(configOf(body), 'responseModalities') ?? []].flat();
    if (modalities.some((modality) => textOf(modality).toUpperCase() !== 'TEXT'))
      return 'output other than text';

    const kinds = listField(body, 'tools').flatMap((tool) => Object.keys(tool));
    return (
      serverTool(kinds.find((kind) => snakeCase(kind) !== 'function_declarations')) ??
      usedField(body, ['cachedContent', 'cached_content']) ??
      dearerTier(field(body, 'serviceTier'))
    );
  },

  attachments: (body) =>
    [...listField(body, 'systemInstruction'), ...listField(body, 'contents')]
      .flatMap((content) => listField(content, 'parts'))
      .flatMap(attachmentsOf),

  /** Thinking counts against `maxOutputTokens`, so its own budget needs no change. */
  limit(body, { tokens }) {
    const config = configOf(body);
    const limit = lowest(tokens, field(config, 'maxOutputTokens'));

    setField(config, 'maxOutputTokens', limit);
    setField(body, 'generationConfig', config);
    return limit;
  },

  replies: (body) => replyCount(field(configOf(body), 'candidateCount')),

  thinkingBudget: (body) =>
    countOf(field(objectOf(field(configOf(body), 'thinkingConfig')), 'thinkingBudget')) ?? 0,

  turnsField: 'contents',

  unbilledParts: (body) =>
    listField(body, 'contents')
      .flatMap((content) => listField(content, 'parts'))
      .flatMap((part) => (part.thought ? part : (field(part, 'thoughtSignature') ?? []))),

  hasOutput: (event) => 'candidates' in event,

  observe(event, reading) {
    const { serviceTier, trafficType } = objectOf(event.usageMetadata);
    observeCharge(reading, {}, serviceTier, trafficType);
    reading.modelServed ??= textOf(event.modelVersion) || null;
    reading.isEnding ||= Boolean(objectOf(event.promptFeedback).blockReason);

    for (const { content, finishReason } of objectsOf(event.candidates)) {
      const { toolCalls } = readParts(objectsOf(objectOf(content).parts));
      reading.toolsCalled.push(...toolCalls.map((call) => call.name));
      reading.isEnding ||= Boolean(finishReason);
      reading.truncated ||= finishReason === 'MAX_TOKENS';
    }

    // Counts that come before the model has finished are only the total so far.
    if (reading.isEnding) reading.usage = readUsage(objectOf(event.usageMetadata)) ?? reading.usage;
  },
};
