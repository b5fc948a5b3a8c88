import { toNano, type Nano } from '../../domain/money.js';
import type { ModelCall } from '../../domain/spending-account.js';
import { costOf } from '../models/price.js';
import { kindOf } from '../models/providers/table.js';
import { surchargeFor } from '../models/surcharges.js';
import type { PreparedRequest } from './prepare.js';
import type { TryResult } from './try-result.js';

/** At the plan's price, and at no less than the provider says that it charged. */
function costOfTry({ model }: PreparedRequest, { usage, reading }: TryResult): Nano | null {
  if (!usage) return null;

  const factor = surchargeFor(reading?.service ?? [], model.price)?.factor ?? 1;
  return Math.max(Math.round(costOf(usage, model.price) * factor), toNano(reading?.chargedUsd ?? 0));
}

/** Some servers call a reply complete that ran into its limit, and a router may have one behind it. */
function isTruncated(
  { api, model, outputTokens }: PreparedRequest,
  { usage, reading, isRouted }: TryResult,
): boolean {
  const mayHideIt =
    api === 'openai-responses' && (isRouted === true || kindOf(model.provider).hidesCutOff === true);
  return reading?.truncated === true || (mayHideIt && usage !== null && usage.output >= outputTokens);
}

/** The record of one try. */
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
