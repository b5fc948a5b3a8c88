import { known } from '../../../base/lists.js';
import { percent, shortListOf, span, times } from '../../../base/wording.js';
import { EXPENSE_MARGIN } from '../comparisons.js';
import type { CostRatio } from './bounds.js';
import type { Limits } from './limits.js';
import {
  isOverCostLimit,
  isShownToDiffer,
  shownSaving,
  tolerances,
  type Advice,
  type Weighed,
} from './rule.js';

/** Bounds are rounded away from the claim, so that "at most" stays true. */
export const roundedUp = (size: number) => (Math.ceil(100 * size - 1e-9) / 100 + 0).toFixed(2);
const roundedDown = (size: number) => (Math.floor(100 * size + 1e-9) / 100).toFixed(2);

function costClause(cost: CostRatio | null, limits: Limits): string | null {
  if (!cost) return null;

  const unit = cost.metric === 'total_tokens' ? ' in tokens' : '';
  const limit = isOverCostLimit(cost, limits) ? ', which is over --max-cost-ratio' : '';
  if (cost.value === Infinity) return `paid for where the other is free${limit}`;

  if (shownSaving(cost) === 0 && limit === '') {
    if (cost.ci?.every((end) => Math.abs(end - 1) <= EXPENSE_MARGIN))
      return unit ? `about the same${unit}` : 'about the same in cost';

    const range = cost.ci ? ` (${span(cost.ci, times)})` : '';
    if (isShownToDiffer(cost)) return `only slightly ${cost.value < 1 ? 'cheaper' : 'dearer'}${unit}${range}`;
    return `not clearly cheaper or dearer${unit}${range}`;
  }
  if (cost.value < 1) return `${percent(1 - cost.value)} cheaper${unit}${limit}`;
  if (cost.value < 2) return `${percent(cost.value - 1)} dearer${unit}${limit}`;
  return `${times(cost.value)} as dear${unit}${limit}`;
}

function scoreClause({ verdict, diff }: Weighed): string | null {
  if (verdict !== 'better' && verdict !== 'worse') return null;
  return `${diff > 0 ? 'higher' : 'lower'} in score by ${Math.abs(diff).toFixed(2)}`;
}

/** The advice in one sentence, which always gives the worst that the data allow. */
export function reasonFor(
  advice: Advice,
  { a, b }: { a: string; b: string },
  weighed: Weighed,
  limits: Limits,
  margin: number,
): string {
  const {
    betterOn,
    worseOn,
    regressed,
    bounds: [least, most],
  } = weighed;
  const on = (words: string, names: string[]) => (names.length > 0 ? `${words} ${shortListOf(names)}` : null);
  const harms = known([on('worse on', worseOn), on('newly failing', regressed)]);
  const tellsGain = advice !== 'adopt' && harms.length === 0 && weighed.verdict !== 'worse' && most > 0;

  const clauses = known([
    scoreClause(weighed),
    ...harms,
    on('better on', betterOn),
    costClause(weighed.cost, limits),
    tellsGain ? `at most ${roundedUp(most)} better` : null,
  ]);
  const worst =
    least >= 0.01
      ? `at worst ${roundedDown(least)} better`
      : `at most ${roundedUp(Math.max(0, -least))} worse`;

  const opening = {
    adopt: `Adopt ${a}: against ${b} it is`,
    reject: `Reject ${a}: against ${b} it is`,
    either: `Either will do: against ${b}, ${a} is`,
    undecided: `Undecided: against ${b}, ${a} is`,
  }[advice];
  const { loss: tolerated } = tolerances(weighed, limits, margin);
  const isTooRisky = advice === 'undecided' && tolerated !== null && -least > tolerated;
  const allowance = isTooRisky ? `, where ${roundedDown(tolerated)} would be accepted` : '';
  return `${opening} ${[...clauses, clauses.length > 0 ? `and ${worst}` : worst].join(', ')}${allowance}.`;
}
