import type { Attachment } from '../models/codec.js';
import { RefusedRequest } from './refusal.js';

/** Allowances for the tokens that a provider adds to every prompt, and adds to explain tools. */
const HIDDEN_TOKENS = 1000;
const HIDDEN_TOOL_TOKENS = 3000;
/** The most that any vendor bills for one image is 48,169 tokens, for the largest that gpt-4o-mini accepts. */
const IMAGE_TOKENS = 50_000;
/** A PDF's size says nothing of its pages, so only the model's context window bounds it. */
const DOCUMENT_TOKENS = 1_100_000;

export function unboundedCost(what: string): RefusedRequest {
  return new RefusedRequest(400, `the cost of ${what} cannot be bounded, so the call was not sent.`);
}

/** What an attachment can cost beyond the bytes that it takes up. */
function extraTokens({ mediaType, data }: Attachment): number {
  if (data === null) throw unboundedCost('a file that is not in the request');
  if (mediaType.startsWith('text/')) return 0;
  if (mediaType.startsWith('image/')) return IMAGE_TOKENS - data.length;
  if (mediaType === 'application/pdf') return DOCUMENT_TOKENS - data.length;
  throw unboundedCost(`input of the type "${mediaType}"`);
}

/** An upper bound on the input tokens of a request of this size. No tokenizer makes more than one token per byte. */
export function mostInputTokens(bytes: number, attachments: Attachment[], hasTools: boolean): number {
  const hidden = HIDDEN_TOKENS + (hasTools ? HIDDEN_TOOL_TOKENS : 0);
  return attachments.reduce((sum, attachment) => sum + extraTokens(attachment), bytes + hidden);
}
