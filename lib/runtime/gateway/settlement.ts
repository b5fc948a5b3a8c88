import { toNano, type Nano } from '../../domain/money.js';
import type { ModelCall } from '../../domain/spending-account.js';
import { costOf } from '../models/price.js';
import { kindOf } from '../models/providers/table.js';
import { surchargeFor } from '../models/surcharges.js';
import type { PreparedRequest } from './prepare.js';
import type { TryResult } from './try-result.js';

/** The cost at the plan's price plus any surcharge, or what the provider says that it charged if that is more. */
function costOfTry({ model }: PreparedRequest, { usage, reading }: TryResult): Nano | null {
  if (!usage) return null;

  const factor = surchargeFor(reading?.service ?? [], model.price)?.factor ?? 1;
  return Math.max(Math.round(costOf(usage, model.price) * factor), toNano(reading?.chargedUsd ?? 0));
}

/**
 * Whether a reply was cut off. Some Responses API servers report such a reply as complete, and a router may have one
 * behind it, so for those the output count is compared with the limit.
 */
function isTruncated(
  { api, model, outputTokens }: PreparedRequest,
  { usage, reading, isRouted }: TryResult,
): boolean {
  const mayHideIt =
    api === 'openai-responses' && (isRouted === true || kindOf(model.provider).hidesCutOff === true);
  return reading?.truncated === true || (mayHideIt && usage !== null && usage.output >= outputTokens);
}

/** The `ModelCall` that records one try. */
export function callOf(
  request: PreparedRequest,
  result: TryResult,
  startedAt: number,
  retry: number,
): ModelCall {
  const { status, usage, reading, failure } = result;

  return {
    model: request.model.name,
    api: request.api,
    startedAt,
    durationMs: Date.now() - startedAt,
    retry,
    status,
    error: failure?.message ?? null,
    modelServed: reading?.modelServed ?? null,
    usage: usage && {
      input: usage.input,
      cacheRead: usage.cacheRead,
      cacheWrite: usage.cacheWrite,
      output: usage.output,
    },
    cost: costOfTry(request, result),
    toolsOffered: request.toolsOffered,
    toolsCalled: reading?.toolsCalled ?? [],
    truncated: isTruncated(request, result),
    loweredLimit: request.loweredLimit,
  };
}
