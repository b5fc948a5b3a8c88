import { counted } from '../../../base/wording.js';
import { isTask } from '../../../domain/item.js';
import { formatUsd, sumUsd, toUsd } from '../../../domain/money.js';
import type { Plan } from '../../../domain/plan.js';
import type { Usage } from '../../../domain/usage.js';
import { fewestItems, hasHeadline } from '../../../results/analysis/power.js';
import { costOf } from '../../../runtime/models/price.js';

/**
 * The usage assumed when no earlier run gives a figure: a question takes 6 turns that grow to 25,000 tokens, and a task
 * 20 turns that grow to 62,000. Each turn reads the one before from the cache.
 */
const TYPICAL_USAGE = {
  answer: { input: 0, cacheRead: 85_000, cacheWrite: 25_000, output: 1500 },
  patch: { input: 0, cacheRead: 668_000, cacheWrite: 62_000, output: 6500 },
  baseline: { input: 0, cacheRead: 0, cacheWrite: 11_000, output: 10 },
  judge: { input: 1500, cacheRead: 0, cacheWrite: 0, output: 100 },
};

/** Keeps a floating-point error from costing a whole item. */
const ROUNDING_SLACK = 1e-9;

/** How much of a run its cap can pay for. */
export interface CapReach {
  /** The items that get at least one repetition in every group. */
  items: number;
  /** What one item costs in every group, once. */
  itemUsd: number;
  /** The cost of the baselines, which are paid before any item. 0 when `itemUsd` already includes it. */
  baselinesUsd: number;
  /** There is no cost projection, so the figures come from `TYPICAL_USAGE`. */
  isGuess: boolean;
  /** The cap cuts the run short, and pays for too few items to give a verdict. */
  isTooFew: boolean;
}

/** The cost of `usage` once in every group, on each group's own model or else on the model `named`. */
function inEveryGroup({ groups, models }: Plan, usage: Usage, named?: string): number {
  // Price tiers are ignored: they apply to one long call, and this usage is the sum of many calls.
  const prices = groups.flatMap(({ model }) => models[named ?? model]?.price ?? []);
  return sumUsd(prices.map((price) => toUsd(costOf(usage, { ...price, tiers: [] }))));
}

function typicalItemUsd(plan: Plan): number {
  const { items, judge } = plan;
  const usage = TYPICAL_USAGE[items.some(isTask) ? 'patch' : 'answer'];
  const judging = judge ? inEveryGroup(plan, TYPICAL_USAGE.judge, judge.model) * judge.samples : 0;
  return sumUsd([inEveryGroup(plan, usage), judging]);
}

/** Null when cells are free. Blocks run one repetition after another, so money goes to new items first. */
export function capReach(plan: Plan, projectedUsd: number | null, availableUsd: number): CapReach | null {
  if (plan.items.length === 0) return null;

  const isGuess = projectedUsd === null;
  const itemUsd = isGuess ? typicalItemUsd(plan) : projectedUsd / (plan.items.length * plan.reps);
  if (itemUsd === 0) return null;

  // A projection already includes the baselines.
  const baselinesUsd = isGuess ? inEveryGroup(plan, TYPICAL_USAGE.baseline) * plan.baselineReps : 0;
  const affordable = Math.floor(Math.max(0, availableUsd - baselinesUsd) / itemUsd + ROUNDING_SLACK);
  const items = Math.min(plan.items.length, affordable);
  const isTooFew = hasHeadline(plan) && items < plan.items.length && items < fewestItems(plan);
  return { items, itemUsd, baselinesUsd, isGuess, isTooFew };
}

function describeShare(items: number, planned: number): string {
  if (items === planned) return 'every item';
  return items === 0 ? 'no whole item' : `about ${items} of ${counted(planned, 'item')}`;
}

export function describeReach(plan: Plan, reach: CapReach): string {
  const { items, itemUsd, baselinesUsd, isGuess, isTooFew } = reach;
  const basis = isGuess ? ' if attempts are of a typical size' : '';
  const fewest = fewestItems(plan);
  const wholeUsd = baselinesUsd + itemUsd * plan.items.length * plan.reps;
  const neededUsd = Math.ceil((baselinesUsd + fewest * itemUsd) * 100) / 100;

  return [
    `The cap buys ${describeShare(items, plan.items.length)}, at ${formatUsd(itemUsd)} an item${plan.reps > 1 ? ' and repetition' : ''}${basis}.`,
    isGuess && `The whole run would then cost about ${formatUsd(wholeUsd)}.`,
    baselinesUsd > 0 &&
      `Of that, about ${formatUsd(baselinesUsd)} measures each arm's own tokens first, which --no-baseline saves.`,
    isTooFew &&
      `That is too few for any verdict, which needs at least ${fewest}: about ${formatUsd(neededUsd)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
