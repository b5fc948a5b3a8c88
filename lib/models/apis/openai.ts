import type { DetailedUsage } from '../codec.js';
import { objectOf, parseJson, textOf, type JsonObject } from '../json.js';

/** The two APIs count alike, and differ in what they call the counts. */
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

export function writeError(status: number, message: string): JsonObject {
  const type = status < 500 ? 'invalid_request_error' : 'server_error';
  return { error: { message, type, param: null, code: ERROR_CODES[status] ?? null } };
}

export function writeTokenCount(tokens: number): JsonObject {
  return { object: 'response.input_tokens', input_tokens: tokens };
}
