import { sha256 } from '../base/hash.js';
import { sortedBy } from '../base/lists.js';
import { cellId } from './cell-id.js';
import type { Plan } from './plan.js';

function shuffled<T>(values: readonly T[], nameOf: (value: T) => string, seed: string): T[] {
  return sortedBy(values, (value) => sha256(`${seed} ${nameOf(value)}`));
}

/**
 * The cells of each block, from block number `first`: one repetition after another, items in seeded random order.
 * Groups are shuffled within a block too, so that no arm always goes first.
 */
export function* blocksOf(plan: Plan, first = 0): Generator<string[], undefined> {
  let number = 0;

  for (let rep = 1; rep <= plan.reps; rep++) {
    for (const { id: item } of shuffled(plan.items, ({ id }) => id, `${plan.seed} ${rep}`)) {
      if (number++ < first) continue;
      const cells = plan.groups.map(({ arm, agent, model }) => cellId({ item, arm, agent, model, rep }));
      yield shuffled(cells, (cell) => cell, String(plan.seed));
    }
  }
}
