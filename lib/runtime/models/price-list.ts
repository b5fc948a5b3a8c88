import type { ModelPrice } from '@pydantic/genai-prices';
import type { Price, Provider } from '../../domain/model.js';
import { cloudOf, kindOf } from './providers/table.js';

const RATE_KEYS = {
  input: 'input_mtok',
  output: 'output_mtok',
  cacheRead: 'cache_read_mtok',
  cacheWrite: 'cache_write_mtok',
  cacheWrite1h: 'cache_write_1h_mtok',
};
const FEE_KEY = 'requests_kcount';
/**
 * Charges that do not affect the price: the gateway refuses searches, and refuses or separately bounds non-text input.
 */
const IGNORED_CHARGES = /searches|audio|video|image/;
const HOUR_MS = 3_600_000;

/** A rate for a call whose input is just above `tokens`. */
function rateAbove(listed: ModelPrice, key: string, tokens: number): number | undefined {
  const rate = listed[key];
  if (typeof rate !== 'object') return rate;
  return rate.tiers.findLast((tier) => tier.start <= tokens)?.price ?? rate.base;
}

/** Whether Assay accounts for this charge. Any other, such as one for citations, would be missing from the ledger. */
function isMetered(key: string): boolean {
  return Object.values(RATE_KEYS).includes(key) || key === FEE_KEY || IGNORED_CHARGES.test(key);
}

function toPrice(listed: ModelPrice, markup: number): Price | null {
  const ratesAbove = (tokens: number) => {
    const rate = (name: keyof typeof RATE_KEYS) => {
      const found = rateAbove(listed, RATE_KEYS[name], tokens);
      return found && Number((found * markup).toPrecision(12));
    };
    const cache = {
      cacheRead: rate('cacheRead'),
      cacheWrite: rate('cacheWrite'),
      cacheWrite1h: rate('cacheWrite1h'),
    };
    return { input: rate('input') ?? 0, output: rate('output') ?? 0, ...cache };
  };
  // An entry with no rates may be free or merely unpriced, and unknown is not zero.
  if (listed[RATE_KEYS.input] === undefined || listed[RATE_KEYS.output] === undefined) return null;
  if (!Object.keys(listed).every(isMetered)) return null;

  const starts = Object.values(RATE_KEYS)
    .map((key) => listed[key])
    .flatMap((rate) => (typeof rate === 'object' ? rate.tiers.map((tier) => tier.start) : []));
  const tiers = [...new Set(starts)].map((above) => ({ above, ...ratesAbove(above) }));
  const fee = rateAbove(listed, FEE_KEY, Infinity);
  return { ...ratesAbove(0), ...(tiers.length > 0 && { tiers }), ...(fee && { request: fee / 1000 }) };
}

export interface ListPrice {
  price: Price;
  /** Whose price it is. */
  pricedBy: string;
}

/** The list price of the first of these names that has one: at the provider, else at its vendor. It uses no network. */
export async function listPrice(names: string[], at: Provider): Promise<ListPrice | null> {
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const providerId = kindOf(at).priceList;
  const provider = findProvider(providerId ? { providerId } : { providerApiUrl: at.baseUrl });
  const markup = cloudOf(at)?.markup?.(at) ?? 1;

  // Some prices vary by the hour. A plan fixes one price, so it takes the highest of the next 24 hours.
  const hours = Array.from({ length: 24 }, (_, hour) => new Date(Date.now() + hour * HOUR_MS));
  const dearest = (name: string) =>
    hours
      .flatMap((timestamp) => {
        const found = calcPrice({}, name, { provider, timestamp });
        const price = found && toPrice(found.model_price, markup);
        return price ? [{ price, pricedBy: found.provider.name }] : [];
      })
      .sort((a, b) => b.price.output - a.price.output)[0];

  // Behind a proxy, a name such as `anthropic/claude-sonnet-4-6` is the vendor's own with a prefix.
  const spellings = (name: string) =>
    provider ? [name] : [name, name.replace(/^(anthropic|openai|gemini|google)\//, '')];
  return [...new Set(names.flatMap(spellings))].map(dearest).find(Boolean) ?? null;
}
