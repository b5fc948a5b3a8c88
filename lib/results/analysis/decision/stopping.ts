/** When a run with `--until-decided` may stop. Every test is sequential, so asking often raises no chance of error. */
import { parseCellId } from '../../../domain/cell-id.js';
import { pairsOf, type GroupIdentity } from '../../../domain/pairs.js';
import type { Plan } from '../../../domain/plan.js';
import { groupCells } from '../cells.js';
import { mainFamily } from '../main-family.js';
import { SCORE } from '../metrics.js';
import { costRatio, scoreBounds, type PricedCell, type PricedPair } from './bounds.js';
import { limitsOf } from './limits.js';
import { isOverCostLimit } from './rule.js';

type Result = Omit<PricedCell, keyof GroupIdentity | 'id' | 'rep'>;

function haveVerdicts(plan: Plan, pairs: PricedPair[]): boolean {
  const headlines = mainFamily(plan, pairs).verdicts.filter(
    ({ metric, pair }) => metric === SCORE && pair.headline,
  );
  return headlines.every(({ verdict }) => verdict !== 'undecided');
}

/** Whether the pair is shown to break one of the limits, or to keep them all. */
function isSettled(plan: Plan, pair: PricedPair, pairs: number): boolean {
  const limits = limitsOf(plan);
  const { maxLoss, maxCostRatio } = limits;
  const bounds = maxLoss === undefined ? null : scoreBounds(plan, pair, pairs);
  const [least, most] = bounds ?? [-Infinity, Infinity];
  const cost = maxCostRatio === undefined ? null : costRatio(plan, pair);
  if (-most > (maxLoss ?? Infinity) || isOverCostLimit(cost, limits)) return true;

  const keepsScore = maxLoss === undefined || -least <= maxLoss;
  return keepsScore && (maxCostRatio === undefined || (cost?.ci?.[1] ?? Infinity) <= maxCostRatio);
}

/** Whether every headline comparison has a verdict or, in a run with limits, has settled those. */
export function isDecided(plan: Plan, rows: ReadonlyMap<string, Result>): boolean {
  const cells = [...rows].map(([cell, result]) => {
    const { item, ...identity } = parseCellId(cell);
    return { ...result, ...identity, id: item };
  });
  const pairs = pairsOf(groupCells(plan, cells), plan);
  const leads = pairs.filter(({ headline }) => headline);
  if (leads.length === 0) return false;

  const { maxLoss, maxCostRatio } = limitsOf(plan);
  if ((maxLoss ?? maxCostRatio) === undefined) return haveVerdicts(plan, pairs);

  // Stopping on the limits alone would trip that gate.
  const needsVerdicts = plan.options.failOn === 'undecided';
  return (
    leads.every((pair) => isSettled(plan, pair, leads.length)) &&
    (!needsVerdicts || haveVerdicts(plan, pairs))
  );
}
