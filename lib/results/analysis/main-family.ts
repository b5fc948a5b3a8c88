/**
 * The overall scores and behaviours of every pair are one family of comparisons, since a gate trips on any of them. Its
 * chance of any false verdict is held to 5%.
 */
import { partition } from 'es-toolkit';
import type { Pair } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import { differencesOf, itemMeans, paired, type GroupCells, type ScoredCell } from './cells.js';
import { fixedSampleEvidence, verdictsForFamily, type Claim, type ClaimVerdict } from './evidence.js';
import { behaviourMetrics, SCORE, type Metric } from './metrics.js';
import { COUNTED_SCORES, sequentialEvidence, type Scorer } from './sequential.js';
import { ALPHA } from './statistics/intervals.js';
import { fewestWins } from './statistics/sign-flip.js';
import { scoredItems } from './triggers.js';

export interface PairClaim<Cell> extends Claim {
  metric: Metric;
  pair: Pair<GroupCells<Cell>>;
  values: [number, number][];
}

/** The evidence on a figure from 0 to 1, which holds wherever the run may have stopped. */
function claimOf<Cell extends ScoredCell>(
  plan: Plan,
  metric: Metric,
  pair: Pair<GroupCells<Cell>>,
  scorers: [Scorer, Scorer],
): PairClaim<Cell> {
  const items = scoredItems(plan).map(({ id }) => id);
  const values = paired(itemMeans(pair.a, scorers[0]), itemMeans(pair.b, scorers[1]), items);
  const claim = { metric, pair, values, margin: plan.margin };
  if (values.length === 0) return { ...claim, evidence: null };
  if (!plan.untilDecided) return { ...claim, evidence: fixedSampleEvidence(differencesOf(values)) };
  return { ...claim, evidence: sequentialEvidence(plan, pair, items, { scorers }) };
}

/** The verdict on each pair's score, in the order of `pairs`, and then on its behaviours. */
export function mainFamily<Cell extends ScoredCell>(
  plan: Plan,
  pairs: Pair<GroupCells<Cell>>[],
  scorers = COUNTED_SCORES,
): { size: number; verdicts: (PairClaim<Cell> & ClaimVerdict)[] } {
  const scores = pairs.map((pair) => claimOf(plan, SCORE, pair, scorers));
  const behaviours = behaviourMetrics(plan).flatMap((metric) =>
    pairs.map((pair) => claimOf(plan, metric, pair, [metric.valueOf, metric.valueOf])),
  );

  // One that was seen on too few items can never be significant, so it need not weaken the others.
  const [tested, few] = partition(behaviours, ({ values }) => values.length >= fewestWins(ALPHA));
  const family = [...scores, ...tested];
  return {
    size: family.length,
    verdicts: [...verdictsForFamily(family), ...few.flatMap((claim) => verdictsForFamily([claim]))],
  };
}
