import { groupBy } from '../../base/lists.js';
import { classOf } from '../../domain/outcome.js';
import type { Pair } from '../../domain/pairs.js';
import type { Row } from '../../domain/row.js';
import type { GroupCells } from './cells.js';

/** The failure that settled a cell before a retry replaced it. An arm's own `maxAttempts` are not retries. */
function replacedFailure(row: Row, maxAttempts: number): Row['outcome'] | null {
  const failures = row.attempts.flatMap(({ attempt, outcome }) =>
    outcome !== 'interrupted' && classOf(outcome) === 'failed' ? { attempt, outcome } : [],
  );
  const settling = failures[maxAttempts - 1];
  if (!settling) return null;

  const stillStands = settling.attempt === row.attempts.at(-1)?.attempt && settling.outcome === row.outcome;
  return stillStands ? null : settling.outcome;
}

export function countReplaced({ cells, maxAttempts }: GroupCells): number {
  return cells.filter((row) => replacedFailure(row, maxAttempts) !== null).length;
}

/** The group's outcomes and scores, had no failed cell been retried. */
export function onFirstAttempts(group: GroupCells): GroupCells {
  const cells = group.cells.map((row) => {
    const outcome = replacedFailure(row, group.maxAttempts);
    return outcome === null ? row : { ...row, outcome, score: 0 };
  });
  return { ...group, cells, byItem: groupBy(cells, ({ id }) => id) };
}

/** The pairs on first attempts. Empty if no retry replaced a failed cell of theirs. */
export function pairsOnFirstAttempts(pairs: Pair<GroupCells>[]): Pair<GroupCells>[] {
  if (pairs.every(({ a, b }) => countReplaced(a) + countReplaced(b) === 0)) return [];
  return pairs.map((pair) => ({ ...pair, a: onFirstAttempts(pair.a), b: onFirstAttempts(pair.b) }));
}
