import { fewestItems, hasHeadline } from '../analysis/power.js';
import { counted } from '../analysis/wording.js';
import { costOf } from '../models/price.js';
import type { Plan } from '../plan/plan.js';
import { formatUsd, sumUsd, toUsd } from './money.js';

/**
 * What an attempt is taken to use until a run has shown it: a question in 6 turns that grow to 25,000 tokens,
 * and a task in 20 turns that grow to 62,000, each turn reading the one before from the cache.
 */
const TYPICAL_USAGE = {
  answer: { input: 0, cacheRead: 85_000, cacheWrite: 25_000, output: 1500 },
  patch: { input: 0, cacheRead: 668_000, cacheWrite: 62_000, output: 6500 },
};

/** How far a cap goes. */
export interface CapReach {
  /** The items that get at least one repetition in every group. */
  items: number;
  /** What one item costs in every group, once. */
  itemUsd: number;
  /** Nothing has shown what a cell costs, so this rests on typical attempts. */
  isGuess: boolean;
  /** Those items could not give a verdict, though the whole run could. */
  isTooFew: boolean;
}

function typicalItemUsd({ items, groups, models }: Plan): number {
  const usage = TYPICAL_USAGE[items.some(({ produces }) => produces === 'patch') ? 'patch' : 'answer'];
  // A dearer tier is for one long call, and this is the sum of many.
  const prices = groups.flatMap(({ model }) => models[model]?.price ?? []);
  return sumUsd(prices.map((price) => toUsd(costOf(usage, { ...price, tiers: [] }))));
}

/** Null when cells are free. Blocks run one repetition after another, so money goes to new items first. */
export function capReach(plan: Plan, projectedUsd: number | null, availableUsd: number): CapReach | null {
  const itemUsd =
    projectedUsd === null ? typicalItemUsd(plan) : projectedUsd / (plan.items.length * plan.reps);
  if (itemUsd === 0) return null;

  const items = Math.min(plan.items.length, Math.floor(Math.max(0, availableUsd) / itemUsd + 1e-9));
  const isTooFew = hasHeadline(plan) && items < plan.items.length && items < fewestItems(plan);
  return { items, itemUsd, isGuess: projectedUsd === null, isTooFew };
}

export function describeReach(plan: Plan, { items, itemUsd, isGuess, isTooFew }: CapReach): string {
  const all = counted(plan.items.length, 'item');
  const bought = items === plan.items.length ? `all ${all}` : `about ${items} of ${all}`;
  const basis = isGuess ? ' if attempts are of a typical size' : '';
  const line = `The cap buys ${bought}, at ${formatUsd(itemUsd)} for one repetition of each${basis}.`;
  if (!isTooFew) return line;

  const fewest = fewestItems(plan);
  return `${line} That is too few for any verdict, which needs at least ${fewest}: about ${formatUsd(Math.ceil(fewest * itemUsd * 100) / 100)}.`;
}
