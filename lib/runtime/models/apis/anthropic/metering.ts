import { countOf, objectOf, objectsOf, textOf, type JsonObject } from '../../../../base/json.js';
import type { Attachment, DetailedUsage, Metering, MeterReading } from '../../codec.js';
import { observeCharge } from '../charges.js';
import { dearerTier, lowest, serverTool, toolType, usedField } from '../request-rules.js';
import { isCutOff } from '../stop-reasons.js';
import { declaredTools } from './serving.js';

const CLIENT_TOOL = /^(custom$|bash_|text_editor_|memory_)/;
const UNBOUNDED_FIELDS = ['mcp_servers', 'container', 'compaction', 'fallbacks', 'thread'];
const LEAST_THINKING_BUDGET = 1024;

function editsOf(body: JsonObject): JsonObject[] {
  return objectsOf(objectOf(body.context_management).edits);
}

function attachmentsIn(content: unknown): Attachment[] {
  return objectsOf(content).flatMap((block) => {
    if (block.type === 'container_upload') return [{ mediaType: '', data: null }];
    if (block.type !== 'image' && block.type !== 'document') return attachmentsIn(block.content);

    const source = objectOf(block.source);
    if (source.type === 'text' || source.type === 'content') return attachmentsIn(source.content);
    return [{ mediaType: textOf(source.media_type), data: textOf(source.data) || null }];
  });
}

/** The API refuses a thinking budget that reaches the output limit, or is very small. */
function fitThinking(body: JsonObject, limit: number): void {
  const thinking = objectOf(body.thinking);
  if ((countOf(thinking.budget_tokens) ?? 0) < limit) return;

  thinking.budget_tokens = limit - 1;
  if (limit > LEAST_THINKING_BUDGET) return;

  body.thinking = { type: 'disabled' };
  const edits = editsOf(body).filter((edit) => !textOf(edit.type).startsWith('clear_thinking'));
  body.context_management = edits.length > 0 ? { edits } : undefined;
}

function readUsage(counts: JsonObject): DetailedUsage | null {
  const input = countOf(counts.input_tokens);
  const output = countOf(counts.output_tokens);
  if (input === undefined || output === undefined) return null;

  const cacheWrite = countOf(counts.cache_creation_input_tokens) ?? 0;
  const forAnHour = countOf(objectOf(counts.cache_creation).ephemeral_1h_input_tokens) ?? 0;
  const cacheRead = countOf(counts.cache_read_input_tokens) ?? 0;
  return { input, cacheRead, cacheWrite, cacheWrite1h: Math.min(forAnHour, cacheWrite), output };
}

/**
 * The closing counts are totals, so they replace the opening ones. One that is missing or 0 keeps its opening value.
 */
function observeEnd(stopReason: unknown, usage: JsonObject, reading: MeterReading): void {
  const given = Object.entries(usage).filter(([name, value]) => value || !(name in reading.counts));
  Object.assign(reading.counts, Object.fromEntries(given));

  reading.isEnding = true;
  reading.truncated ||= isCutOff(stopReason);
  if (usage.output_tokens !== undefined) reading.usage = readUsage(reading.counts);
}

export const metering: Metering = {
  unbounded(body) {
    if (body.speed && body.speed !== 'standard') return `the speed "${textOf(body.speed)}"`;
    if (body.inference_geo && body.inference_geo !== 'global') return usedField(body, ['inference_geo']);
    if (editsOf(body).some((edit) => !textOf(edit.type).startsWith('clear_')))
      return 'server-side compaction';

    const types = declaredTools(body).map(toolType);
    return (
      serverTool(types.find((type) => !CLIENT_TOOL.test(type))) ??
      usedField(body, UNBOUNDED_FIELDS) ??
      dearerTier(body.service_tier)
    );
  },

  thinkingBudget: (body) => countOf(objectOf(body.thinking).budget_tokens) ?? 0,

  defaultTier: 'standard_only',

  turnsField: 'messages',

  unbilledParts(body) {
    if (editsOf(body).some((edit) => !textOf(edit.type).startsWith('clear_thinking'))) return null;

    const blocks = objectsOf(body.messages).flatMap((message) => objectsOf(message.content));
    return [
      ...declaredTools(body).filter((tool) => tool.defer_loading),
      ...blocks.filter((block) => textOf(block.type).endsWith('thinking')),
    ];
  },

  hasOutput: ({ type, content }) =>
    textOf(type).startsWith('content_block') || type === 'message_delta' || content !== undefined,

  hasErrorEvents: true,

  attachments: (body) => attachmentsIn(body.messages),

  limit(body, { tokens }) {
    const limit = lowest(tokens, body.max_tokens);
    if (limit !== body.max_tokens) fitThinking(body, limit);

    body.max_tokens = limit;
    return limit;
  },

  observe(event, reading) {
    const message = event.type === 'message_start' ? objectOf(event.message) : event;
    reading.modelServed ??= textOf(message.model) || null;

    for (const block of objectsOf(message.content ?? [event.content_block])) {
      if (block.type === 'tool_use') reading.toolsCalled.push(textOf(block.name));
    }

    const usage = objectOf(message.usage);
    observeCharge(reading, usage, usage.service_tier, usage.speed, usage.inference_geo);
    if (event.type === 'message_start') reading.counts = usage;
    else if (event.type === 'message_delta') observeEnd(objectOf(event.delta).stop_reason, usage, reading);
    else if (event.content) observeEnd(event.stop_reason, usage, reading);
    else if (event.type === 'message_stop') reading.isEnding = true;
  },
};
