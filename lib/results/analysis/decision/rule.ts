/** The rule that weighs score, behaviours and cost. `docs/reports.md` states it, and the two must agree. */
import { EXPENSE_MARGIN } from '../comparisons.js';
import type { Verdict } from '../evidence.js';
import type { Interval } from '../statistics/intervals.js';
import type { CostRatio } from './bounds.js';
import type { Limits } from './limits.js';

export type Advice = 'adopt' | 'reject' | 'either' | 'undecided';

/** No saving, and no better behaviour, is worth the risk of a greater loss of score than this. */
const MOST_RISKED = 0.25;

/** What is known of a change: of group `a`, against `b`. */
export interface Weighed {
  verdict: Verdict;
  /** In score. */
  diff: number;
  bounds: Interval;
  cost: CostRatio | null;
  /** The behaviours that have these verdicts. */
  betterOn: string[];
  worseOn: string[];
  /** The tasks of a tier that regressed. */
  regressed: string[];
}

export function isShownToDiffer({ ci }: CostRatio): boolean {
  return ci !== null && (ci[1] < 1 || ci[0] > 1);
}

/** The share of its cost that the cheaper side saves: above 0 when that is `a`. It is 0 unless it is shown and matters. */
export function shownSaving(cost: CostRatio | null): number {
  if (!cost) return 0;
  if (cost.value === Infinity) return -1;

  const saving = cost.value < 1 ? 1 - cost.value : 1 / cost.value - 1;
  return isShownToDiffer(cost) && Math.abs(saving) > EXPENSE_MARGIN ? saving : 0;
}

export function isOverCostLimit(cost: CostRatio | null, { maxCostRatio = Infinity }: Limits): boolean {
  return (cost?.value === Infinity ? Infinity : (cost?.ci?.[0] ?? 0)) > maxCostRatio;
}

/** The loss that `a` may risk for its benefits, and the gain that is not worth its extra cost. Null where it has none. */
export function tolerances({ cost, betterOn }: Weighed, { maxLoss }: Limits, margin: number) {
  const saving = shownSaving(cost);
  const worth = (benefit: number) => Math.max(margin, Math.min(benefit, MOST_RISKED));
  const benefit = betterOn.length > 0 ? MOST_RISKED : saving;

  return {
    loss: benefit > 0 ? (maxLoss ?? worth(benefit)) : null,
    gain: benefit < 0 ? worth(-benefit) : null,
  };
}

export function adviceOn(weighed: Weighed, limits: Limits, margin: number): Advice {
  const { verdict, bounds, cost, worseOn, regressed } = weighed;
  const [loss, gain] = [-bounds[0], bounds[1]];
  const accepted = limits.maxLoss ?? margin;
  const tolerated = tolerances(weighed, limits, margin);

  const isHarmful = (verdict === 'worse' && loss > accepted) || worseOn.length + regressed.length > 0;
  if (isHarmful || isOverCostLimit(cost, limits)) return 'reject';

  if (tolerated.gain !== null && gain <= (verdict === 'better' ? margin : tolerated.gain)) return 'reject';
  if (verdict === 'better' && loss <= (limits.maxLoss ?? Infinity)) return 'adopt';
  if (tolerated.loss !== null && loss <= tolerated.loss) return 'adopt';
  return loss <= accepted && gain <= margin ? 'either' : 'undecided';
}
