import type { Nano } from '../budget/money.js';
import type { DetailedUsage } from './codec.js';
import type { Api, Price } from './model.js';
import { inputTokens } from './usage.js';

type Rates = Omit<Price, 'tiers'>;

export const FREE: Price = { input: 0, output: 0 };

/** A cache rate that is not given is the input rate. An hour's cache write costs twice that, as at Anthropic. */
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
  return ratesUpTo(price, Infinity).every((rates) =>
    Object.values(filled(rates)).every((rate) => rate === 0),
  );
}

export function costOf(usage: DetailedUsage, price: Price): Nano {
  const rates = filled(ratesUpTo(price, inputTokens(usage)).at(-1) ?? price);
  const { cacheWrite1h = 0 } = usage;

  return charge([
    [usage.input, rates.input],
    [usage.cacheRead, rates.cacheRead],
    [usage.cacheWrite - cacheWrite1h, rates.cacheWrite],
    [cacheWrite1h, rates.cacheWrite1h],
    [usage.output, rates.output],
  ]);
}

/** The most that a call of at most so many tokens can cost, whichever bucket and tier they fall in. */
export function worstCaseOf(most: { input: number; output: number }, price: Price, api: Api): Nano {
  const costs = ratesUpTo(price, most.input)
    .map(filled)
    .map((rates) => {
      // Only the Messages API reports writes that are kept for an hour.
      const forAnHour = api === 'anthropic' ? rates.cacheWrite1h : 0;
      const dearest = Math.max(rates.input, rates.cacheRead, rates.cacheWrite, forAnHour);
      return charge([
        [most.input, dearest],
        [most.output, rates.output],
      ]);
    });
  return Math.max(...costs);
}
