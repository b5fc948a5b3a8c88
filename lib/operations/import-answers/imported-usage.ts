import * as z from 'zod';
import { usageSchema, type Usage } from '../../domain/usage.js';

const tokens = z.number().nonnegative();
const optionalTokens = tokens.nullish().transform((count) => count ?? 0);
const cachedPart = z
  .object({ cached_tokens: optionalTokens })
  .nullish()
  .transform((details) => details?.cached_tokens ?? 0);

/** OpenAI and Gemini count cached tokens inside the input. */
function lessCached(input: number, cacheRead: number, output: number): Usage {
  return { input: input - cacheRead, cacheRead, cacheWrite: 0, output };
}

const assay = z.object({
  input: tokens,
  output: tokens,
  cacheRead: optionalTokens,
  cacheWrite: optionalTokens,
});

/** Anthropic's Messages and OpenAI's Responses share field names, but only OpenAI counts cached tokens as input. */
const messagesOrResponses = z
  .object({
    input_tokens: tokens,
    output_tokens: tokens,
    cache_read_input_tokens: optionalTokens,
    cache_creation_input_tokens: optionalTokens,
    input_tokens_details: cachedPart,
    cached_input_tokens: optionalTokens,
  })
  .transform((usage): Usage => {
    const cachedWithin = Math.max(usage.input_tokens_details, usage.cached_input_tokens);
    return {
      input: usage.input_tokens - cachedWithin,
      cacheRead: usage.cache_read_input_tokens + cachedWithin,
      cacheWrite: usage.cache_creation_input_tokens,
      output: usage.output_tokens,
    };
  });

const chat = z
  .object({ prompt_tokens: tokens, completion_tokens: tokens, prompt_tokens_details: cachedPart })
  .transform((usage) =>
    lessCached(usage.prompt_tokens, usage.prompt_tokens_details, usage.completion_tokens),
  );

const gemini = z
  .object({
    promptTokenCount: tokens,
    candidatesTokenCount: tokens,
    thoughtsTokenCount: optionalTokens,
    cachedContentTokenCount: optionalTokens,
  })
  .transform((usage) =>
    lessCached(
      usage.promptTokenCount,
      usage.cachedContentTokenCount,
      usage.candidatesTokenCount + usage.thoughtsTokenCount,
    ),
  );

/** The usage of an answer made elsewhere, in Assay's shape or as a vendor's API gave it. */
export const importedUsageSchema = z
  .union([assay, messagesOrResponses, chat, gemini], {
    error: 'give "input_tokens" and "output_tokens" as numbers, or the usage as your provider sent it.',
  })
  .refine((usage) => usageSchema.safeParse(usage).success, 'more tokens are cached than were sent.');
