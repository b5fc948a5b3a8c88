import type { JsonObject } from '../../base/json.js';
import type { Model } from '../../domain/model.js';
import type { Nano } from '../../domain/money.js';
import type { CostBounds } from '../../domain/spending-account.js';
import { CODECS } from '../models/apis/table.js';
import { ceilingOf, worstCaseOf } from '../models/price.js';
import { kindOf } from '../models/providers/table.js';
import { isReasoningGpt } from '../models/providers/vendors.js';
import { mostInputTokens, unboundedCost } from './bound.js';
import type { GatewayOptions } from './contract.js';
import type { CallHistory, CountedRequest } from './history.js';
import { tierField } from './service-tier.js';

/** A ChatGPT login refuses any output limit, so its calls count at the most that its models can write. */
const LOGIN_OUTPUT_TOKENS = 128_000;
/** An output limit is never lowered below this, since nearly any reply would be cut off and its cost wasted. */
const LOWEST_LIMIT = 256;

/** A request's body as it is sent, and what that can cost. */
export interface LimitedRequest extends CostBounds {
  body: string;
  /** The most output that it can be billed. */
  outputTokens: number;
  /** The gateway has added `service_tier`. */
  asksTier: boolean;
  loweredLimit?: number;
  /** The same call, with the highest output limit that `amount` covers. `amount` must be at least `least`. */
  within(amount: Nano): LimitedRequest;
}

/** A request that has passed its checks, and has no output limit from the gateway yet. */
interface CheckedRequest {
  body: JsonObject;
  model: Model;
  counted: CountedRequest;
  options: GatewayOptions;
  history: CallHistory;
}

export function freeCall(body: string): LimitedRequest {
  const call: LimitedRequest = {
    body,
    worstCase: 0,
    least: 0,
    outputTokens: 0,
    asksTier: false,
    within: () => call,
  };
  return call;
}

/** Binary search for the highest value from `low` to `high` that fits. `low` is assumed to fit. */
function highestThat(fits: (tokens: number) => boolean, low: number, high: number): number {
  if (low >= high) return low;

  const middle = Math.ceil((low + high) / 2);
  return fits(middle) ? highestThat(fits, middle, high) : highestThat(fits, low, middle - 1);
}

/**
 * OpenAI's reasoning models refuse `max_tokens`. Many compatible servers, DeepSeek and Ollama among them,
 * know only that name and ignore the newer one, which would leave the output unlimited.
 */
function limitField({ name, provider }: Model): string {
  const isOwnName = isReasoningGpt(name) && !name.includes('/');
  return kindOf(provider).limitField ?? (isOwnName ? 'max_completion_tokens' : 'max_tokens');
}

/** Limits a call's output, asks for the planned price, and bounds its cost. Throws a `RefusedRequest`. */
export function limitedCall({
  body: asked,
  model,
  counted,
  options,
  history,
}: CheckedRequest): LimitedRequest {
  const { metering } = CODECS[counted.api];
  const kind = kindOf(model.provider);
  const takesLimit = !(options.login && counted.api === 'openai-responses');
  const tier = options.login ? {} : tierField(asked, counted.api, model);

  const body = { ...asked, ...tier };
  const field = limitField(model);
  const limit = takesLimit
    ? metering.limit(body, { tokens: options.maxOutputTokens, field })
    : LOGIN_OUTPUT_TOKENS;
  const replies = metering.replies?.(body) ?? 1;
  const outputTokens = limit * replies;
  if (!Number.isSafeInteger(outputTokens)) throw unboundedCost('so many replies');

  const text = JSON.stringify(body);
  const inputByBytes = mostInputTokens(
    Buffer.byteLength(text),
    metering.attachments(asked),
    counted.hasTools,
  );
  const input = Math.min(inputByBytes, history.mostInputTokens(counted));
  const cachesForAnHour = text.includes('"ttl":"1h"');
  const costAt = (output: number) => worstCaseOf({ input, output, cachesForAnHour }, model.price);

  const priceFields = kind.priceFields?.(body, ceilingOf(model.price, input));
  const asSent = (limited: JsonObject) => JSON.stringify({ ...limited, ...priceFields });

  // A router derives the thinking budget from the output limit, so lowering it there would change the model's thinking.
  const mayLower = options.mayLowerLimit && takesLimit && !kind.isRouter && replies === 1;
  const lowest = Math.max(LOWEST_LIMIT, metering.thinkingBudget(body) + 1);
  const least = mayLower ? Math.min(lowest, outputTokens) : outputTokens;

  const whole: LimitedRequest = {
    body: priceFields ? asSent(body) : text,
    worstCase: costAt(outputTokens),
    least: costAt(least),
    outputTokens,
    asksTier: 'service_tier' in tier,
    within(amount) {
      const lowered = structuredClone(body);
      const tokens = highestThat((output) => costAt(output) <= amount, least, outputTokens);
      metering.limit(lowered, { tokens, field });
      return { ...whole, body: asSent(lowered), outputTokens: tokens, loweredLimit: tokens };
    },
  };
  return whole;
}
