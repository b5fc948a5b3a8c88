import type { Pair } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import { countedScore, differencesOf, itemMeans, paired, type GroupCells, type ScoredCell } from './cells.js';
import { fixedSampleEvidence, verdictsForFamily, type Verdict } from './evidence.js';
import { sequentialEvidence } from './sequential.js';

/** What the verdict on `a` would be, had the void and unscored cells been scored. */
export interface Sensitivity {
  left_out: number;
  /** The verdict if those cells scored 1 for `a` and 0 for `b`. */
  best: Verdict;
  /** The verdict if they scored 0 for `a` and 1 for `b`. */
  worst: Verdict;
  survives: boolean;
}

function verdictsWith(plan: Plan, pairs: Pair<GroupCells>[], scoreForA: 0 | 1): Verdict[] {
  const items = plan.items.map(({ id }) => id);
  const filled = (group: GroupCells, score: number) => {
    return { group, scorer: (cell: ScoredCell) => countedScore(cell) ?? score };
  };

  const family = pairs.map((pair) => {
    const [a, b] = [filled(pair.a, scoreForA), filled(pair.b, 1 - scoreForA)];
    if (plan.untilDecided) return { margin: plan.margin, evidence: sequentialEvidence(plan, [a, b], items) };

    const values = paired(itemMeans(a.group, a.scorer), itemMeans(b.group, b.scorer), items);
    return {
      margin: plan.margin,
      evidence: values.length > 0 ? fixedSampleEvidence(differencesOf(values)) : null,
    };
  });
  return verdictsForFamily(family).map(({ verdict }) => verdict);
}

/** Each pair's best-case and worst-case verdicts, or null if it left out no cell. Empty if no pair left one out. */
export function sensitivityOf(
  plan: Plan,
  pairs: Pair<GroupCells>[],
): (Omit<Sensitivity, 'survives'> | null)[] {
  const leftOut = ({ cells }: GroupCells) => cells.filter((cell) => countedScore(cell) === null).length;
  const counts = pairs.map(({ a, b }) => leftOut(a) + leftOut(b));
  if (counts.every((count) => count === 0)) return [];

  const [best, worst] = [verdictsWith(plan, pairs, 1), verdictsWith(plan, pairs, 0)];
  return counts.map((count, index) => {
    if (count === 0) return null;
    return { left_out: count, best: best[index] ?? 'undecided', worst: worst[index] ?? 'undecided' };
  });
}
