import type { ModelPrice } from '@pydantic/genai-prices';
import type { Price } from './model.js';

const RATE_KEYS = {
  input: 'input_mtok',
  output: 'output_mtok',
  cacheRead: 'cache_read_mtok',
  cacheWrite: 'cache_write_mtok',
  cacheWrite1h: 'cache_write_1h_mtok',
};
const HOUR_MS = 3_600_000;

/** A rate for a call whose input is just above `tokens`. */
function rateAbove(listed: ModelPrice, key: string, tokens: number): number | undefined {
  const rate = listed[key];
  if (typeof rate !== 'object') return rate;
  return rate.tiers.findLast((tier) => tier.start <= tokens)?.price ?? rate.base;
}

function toPrice(listed: ModelPrice): Price | null {
  const ratesAbove = (tokens: number) => {
    const rate = (name: keyof typeof RATE_KEYS) => rateAbove(listed, RATE_KEYS[name], tokens);
    const cache = {
      cacheRead: rate('cacheRead'),
      cacheWrite: rate('cacheWrite'),
      cacheWrite1h: rate('cacheWrite1h'),
    };
    return { input: rate('input') ?? 0, output: rate('output') ?? 0, ...cache };
  };
  // An entry with no rates may be free or merely unpriced, and unknown is not zero.
  if (listed[RATE_KEYS.input] === undefined || listed[RATE_KEYS.output] === undefined) return null;

  const starts = Object.values(RATE_KEYS)
    .map((key) => listed[key])
    .flatMap((rate) => (typeof rate === 'object' ? rate.tiers.map((tier) => tier.start) : []));
  const tiers = [...new Set(starts)].map((above) => ({ above, ...ratesAbove(above) }));
  return { ...ratesAbove(0), ...(tiers.length > 0 && { tiers }) };
}

/** A model's list price at the provider with this URL, or else at its vendor. It uses no network. */
export async function listPrice(model: string, baseUrl: string): Promise<Price | null> {
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const provider = findProvider({ providerApiUrl: baseUrl });
  // Behind a proxy, a name such as `anthropic/claude-sonnet-4-6` is the vendor's own with a prefix.
  const names = provider ? [model] : [model, model.replace(/^(anthropic|openai|gemini|google)\//, '')];

  // Some prices change with the hour. A plan freezes one, so it takes the dearest of the coming day.
  const hours = Array.from({ length: 24 }, (_, hour) => new Date(Date.now() + hour * HOUR_MS));
  const prices = names
    .flatMap((name) => hours.map((timestamp) => calcPrice({}, name, { provider, timestamp })))
    .map((found) => found && toPrice(found.model_price))
    .filter((price) => price !== null);
  return prices.sort((a, b) => b.output - a.output)[0] ?? null;
}
