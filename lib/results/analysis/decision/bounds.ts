/** How much better or worse, and how much cheaper or dearer, the data allow one group to be than another. */
import { sumBy, uniq } from 'es-toolkit';
import { known } from '../../../base/lists.js';
import type { Pair } from '../../../domain/pairs.js';
import type { Plan } from '../../../domain/plan.js';
import type { Row } from '../../../domain/row.js';
import {
  countedScore,
  differencesOf,
  isVoid,
  itemMeans,
  paired,
  type GroupCells,
  type ScoredCell,
} from '../cells.js';
import {
  finishedPrefix,
  intersection,
  pairReader,
  sequentialEvidence,
  startingOrder,
} from '../sequential.js';
import { ratioInterval } from '../statistics/amounts.js';
import { ALPHA, boundedInterval, DIFFERENCE_RANGE, type Interval } from '../statistics/intervals.js';
import { scoredItems } from '../triggers.js';
import { limitsOf } from './limits.js';

export type PricedCell = ScoredCell & Pick<Row, 'cost_usd' | 'total_tokens' | 'token_source'>;
export type PricedPair = Pair<GroupCells<PricedCell>>;

export interface CostRatio {
  /** Tokens stand in where neither side has dollars. */
  metric: 'cost_usd' | 'total_tokens';
  /** Infinite when only `b` is free. */
  value: number;
  ci: Interval | null;
}

/** A run that may stop on its cost looks at it after this many items, and then whenever they have doubled. */
const FIRST_COST_LOOK = 10;

const itemsOf = (plan: Plan) => scoredItems(plan).map(({ id }) => id);

export function scoreDifferences(plan: Plan, { a, b }: PricedPair): number[] {
  return differencesOf(paired(itemMeans(a, countedScore), itemMeans(b, countedScore), itemsOf(plan)));
}

/**
 * The least and the most that `a`'s score can be above `b`'s. Each is a one-sided bound, and the chance that any of a
 * run's `pairs` lower bounds is too high is 5%, wherever the run stopped. Null with no item in common.
 */
export function scoreBounds(plan: Plan, pair: PricedPair, pairs: number): Interval | null {
  const alpha = (2 * ALPHA) / pairs;
  if (plan.untilDecided) return sequentialEvidence(plan, pair, itemsOf(plan), { alpha })?.ci ?? null;

  const differences = scoreDifferences(plan, pair);
  return differences.length > 0 ? boundedInterval(differences, DIFFERENCE_RANGE, alpha) : null;
}

/** Intersects the intervals of all looks so far, which divide `ALPHA` among them. The last look is at the whole run. */
function sequentialRatio(
  plan: Plan,
  pair: PricedPair,
  costOf: (cell: PricedCell) => number | null,
  estimate: number,
): Interval | null {
  const read = pairReader(pair, [costOf, costOf]);
  const scored = new Set(itemsOf(plan));
  const order = startingOrder(plan).filter((item) => scored.has(item));
  const looks = [finishedPrefix(order, read, plan.reps)];
  for (let size = FIRST_COST_LOOK; size < order.length; size *= 2)
    looks.push(finishedPrefix(order.slice(0, size), read, 1));

  const intervals = known(
    looks.map(({ isWhole, values }) => (isWhole ? ratioInterval(values, ALPHA / looks.length) : null)),
  );
  return intervals.length > 0 ? intersection(intervals, estimate) : null;
}

function ratioIn(plan: Plan, pair: PricedPair, metric: CostRatio['metric']): CostRatio | null {
  const costOf = (cell: PricedCell) => (isVoid(cell) ? null : cell[metric]);
  const values = paired(itemMeans(pair.a, costOf), itemMeans(pair.b, costOf), itemsOf(plan));
  const value = sumBy(values, ([a]) => a) / sumBy(values, ([, b]) => b);
  if (Number.isNaN(value)) return null;

  const stopsOnCost = plan.untilDecided && limitsOf(plan).maxCostRatio !== undefined;
  return {
    metric,
    value,
    ci: stopsOnCost ? sequentialRatio(plan, pair, costOf, value) : ratioInterval(values),
  };
}

/** What `a` costs over what `b` does. Null when nothing was measured that can be compared. */
export function costRatio(plan: Plan, pair: PricedPair): CostRatio | null {
  const measured = [...pair.a.cells, ...pair.b.cells].filter(
    (cell) => !isVoid(cell) && cell.total_tokens !== null,
  );
  const hasOneSource = uniq(measured.map((cell) => cell.token_source)).length === 1;
  return ratioIn(plan, pair, 'cost_usd') ?? (hasOneSource ? ratioIn(plan, pair, 'total_tokens') : null);
}
