import { countOf, objectOf, parseJson, textOf, type JsonObject } from '../../../base/json.js';
import type { Attachment, DetailedUsage } from '../codec.js';

/** The names of the token counts, which are all that differs between the usage of OpenAI's two APIs. */
export interface UsageNames {
  input: string;
  output: string;
}

const ERROR_CODES: Record<number, string> = { 401: 'invalid_api_key', 429: 'rate_limit_exceeded' };

export function bearer(key: string): Record<string, string> {
  return { authorization: `Bearer ${key}` };
}

export function readArguments(text: unknown): JsonObject {
  return objectOf(parseJson(textOf(text)));
}

export function writeUsage(usage: DetailedUsage, names: UsageNames): JsonObject {
  const input = usage.input + usage.cacheRead + usage.cacheWrite;
  return {
    [names.input]: input,
    [`${names.input}_details`]: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
    [names.output]: usage.output,
    [`${names.output}_details`]: { reasoning_tokens: usage.reasoning ?? 0 },
    total_tokens: input + usage.output,
  };
}

/** The input count includes the cached tokens. The fallbacks are DeepSeek's and LiteLLM's names for them. */
export function readUsage(counts: JsonObject, names: UsageNames): DetailedUsage | null {
  const input = countOf(counts[names.input]);
  const output = countOf(counts[names.output]);
  if (input === undefined || output === undefined) return null;

  const details = objectOf(counts[`${names.input}_details`]);
  const cacheRead = countOf(details.cached_tokens ?? counts.prompt_cache_hit_tokens) ?? 0;
  const cacheWrite = countOf(details.cache_write_tokens ?? counts.cache_creation_input_tokens) ?? 0;
  return {
    input: Math.max(0, input - cacheRead - cacheWrite),
    cacheRead,
    cacheWrite,
    // Some compatible servers count reasoning only in the total.
    output: Math.max(output, (countOf(counts.total_tokens) ?? 0) - input),
  };
}

/** An attachment is in the request only when its URL is a `data:` one. */
export function attachmentAt(url: unknown): Attachment {
  const mediaType = /^data:([^;,]*)/.exec(textOf(url))?.[1];
  return { mediaType: mediaType ?? '', data: mediaType === undefined ? null : textOf(url) };
}

export function writeError(status: number, message: string): JsonObject {
  const type = status < 500 ? 'invalid_request_error' : 'server_error';
  return { error: { message, type, param: null, code: ERROR_CODES[status] ?? null } };
}

export function writeTokenCount(tokens: number): JsonObject {
  return { object: 'response.input_tokens', input_tokens: tokens };
}
