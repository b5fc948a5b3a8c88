import type { Price } from '../../domain/model.js';
import { toNano, type Nano } from '../../domain/money.js';
import { inputTokens } from '../../domain/usage.js';
import type { DetailedUsage } from './codec.js';

type Rates = Omit<Price, 'tiers' | 'request' | 'covers'>;

export const FREE: Price = { input: 0, output: 0 };

/**
 * Fills in missing cache rates. They default to the input rate, and a one-hour write to twice that, as at Anthropic.
 */
function filled({ input, output, cacheRead = input, cacheWrite = input, cacheWrite1h }: Rates) {
  return {
    input,
    output,
    cacheRead,
    cacheWrite,
    cacheWrite1h: cacheWrite1h ?? Math.max(cacheWrite, 2 * input),
  };
}

/** The base rates and those of each tier that so much input reaches, in rising order. */
function ratesUpTo(price: Price, tokens: number): Rates[] {
  const reached = (price.tiers ?? []).filter((tier) => tokens > tier.above);
  return [price, ...reached.sort((a, b) => a.above - b.above)];
}

/** Sums in whole pico-dollars and rounds up once, so that a cost is never under the bill. */
function charge(lines: [tokens: number, rate: number][]): Nano {
  const pico = lines.reduce(
    (sum, [tokens, rate]) => sum + BigInt(tokens) * BigInt(Math.round(rate * 1e6)),
    0n,
  );
  return Number((pico + 999n) / 1000n);
}

export function isFree(price: Price): boolean {
  const rates = ratesUpTo(price, Infinity).flatMap((tier) => Object.values(filled(tier)));
  return !price.request && rates.every((rate) => rate === 0);
}

export function costOf(usage: DetailedUsage, price: Price): Nano {
  const rates = filled(ratesUpTo(price, inputTokens(usage)).at(-1) ?? price);
  const { cacheWrite1h = 0 } = usage;

  // A call that was turned down has no input, and no fee.
  const fee = inputTokens(usage) > 0 ? toNano(price.request ?? 0) : 0;

  return (
    fee +
    charge([
      [usage.input, rates.input],
      [usage.cacheRead, rates.cacheRead],
      [usage.cacheWrite - cacheWrite1h, rates.cacheWrite],
      [cacheWrite1h, rates.cacheWrite1h],
      [usage.output, rates.output],
    ])
  );
}

/** The most tokens that a call can be billed. */
export interface TokenBound {
  input: number;
  output: number;
  /** The request asks for the cache that is kept for an hour. */
  cachesForAnHour: boolean;
}

/** The most that a call can cost, whichever bucket and tier its tokens fall in. */
export function worstCaseOf(most: TokenBound, price: Price): Nano {
  const costs = ratesUpTo(price, most.input)
    .map(filled)
    .map((rates) => {
      const forAnHour = most.cachesForAnHour ? rates.cacheWrite1h : 0;
      const dearest = Math.max(rates.input, rates.cacheRead, rates.cacheWrite, forAnHour);
      return charge([
        [most.input, dearest],
        [most.output, rates.output],
      ]);
    });
  return toNano(price.request ?? 0) + Math.max(...costs);
}

/** The dearest rates for fresh input and for output that so much input can reach. */
export function ceilingOf(price: Price, inputTokens: number): Price {
  const reached = ratesUpTo(price, inputTokens);
  return {
    input: Math.max(...reached.map(({ input }) => input)),
    output: Math.max(...reached.map(({ output }) => output)),
    request: price.request,
  };
}
