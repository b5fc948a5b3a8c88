import type { Pair } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import { countedScore, type GroupCells, type ScoredCell } from './cells.js';
import type { Verdict } from './evidence.js';
import { mainFamily } from './main-family.js';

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
  const filled = (score: number) => (cell: ScoredCell) => countedScore(cell) ?? score;
  return mainFamily(plan, pairs, [filled(scoreForA), filled(1 - scoreForA)]).verdicts.map(
    ({ verdict }) => verdict,
  );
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
