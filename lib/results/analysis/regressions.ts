import { known } from '../../base/lists.js';
import { isTask } from '../../domain/item.js';
import type { Pair } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import { sourceOf } from '../../sources/table.js';
import { hasPassed, type GroupCells } from './cells.js';

/** A task that `b` passed in every repetition and `a` failed in every one. It is not a verdict. */
export interface Regression {
  item: string;
  a: string;
  b: string;
  /** Set in a set of tasks, where it trips no gate. */
  listed_only?: true;
}

export const gating = (regressions: Regression[]) => regressions.filter((each) => !each.listed_only);

function always(group: GroupCells, item: string, passed: boolean): boolean {
  const results = known((group.byItem.get(item) ?? []).map(hasPassed));
  return results.length > 0 && results.every((result) => result === passed);
}

export function findRegressions(plan: Plan, pairs: Pair<GroupCells>[]): Regression[] {
  const tasks = plan.items.filter(isTask);

  const mark = sourceOf(plan).traits.gatesOnVerdictsOnly ? { listed_only: true as const } : {};

  return pairs
    .filter(({ headline }) => headline)
    .flatMap(({ a, b }) =>
      tasks
        .filter(({ id }) => always(b, id, true) && always(a, id, false))
        .map(({ id }) => ({ item: id, a: a.name, b: b.name, ...mark })),
    );
}
