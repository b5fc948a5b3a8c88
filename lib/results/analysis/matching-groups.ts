import { InputError, listOf, suggest } from '../../base/input-error.js';
import { groupKey, type NamedGroup } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import type { GroupCells } from './cells.js';
import { labeller } from './labeller.js';

export type Match = [before: GroupCells, after: GroupCells];

/** The keys by which a group of one run can be matched to a group of another, the strictest first. */
const MATCH_KEYS: ((group: GroupCells) => string)[] = [
  groupKey,
  ({ arm, agent }) => JSON.stringify([arm, agent]),
  ({ arm, model }) => JSON.stringify([arm, model]),
  ({ arm }) => arm,
  // Runs of one group each always match.
  () => '',
];

/** A group's name beside another run's. */
export function nameAcrossRuns({ id, groups }: Plan, { name }: NamedGroup): string {
  return groups.length > 1 ? `${id}:${name}` : id;
}

/** A group by its name, or by its label in its run's report. */
function named(groups: GroupCells[], name: string, which: string): GroupCells {
  const label = labeller(groups);
  const found =
    groups.find((group) => group.name === name) ?? groups.find((group) => label(group.name) === name);
  if (found) return found;

  const names = groups.map((group) => group.name);
  throw new InputError(`The ${which} run has no group "${name}". ${suggest(name, names, 'groups')}`);
}

/** Pairs the groups of two runs: those that were `chosen` by name, or else those that are most alike. */
export function matchGroups(before: GroupCells[], after: GroupCells[], chosen: string[] = []): Match[] {
  const [first, second = first, ...extra] = chosen;
  if (extra.length > 0)
    throw new InputError('--groups takes one group of each run, such as --groups grep,bm25.');
  if (first !== undefined && second !== undefined)
    return [[named(before, first, 'first'), named(after, second, 'second')]];

  for (const keyOf of MATCH_KEYS) {
    const only = (groups: GroupCells[], like: GroupCells) => {
      const alike = groups.filter((group) => keyOf(group) === keyOf(like));
      return alike.length === 1 ? alike : [];
    };
    const matches = after.flatMap((later) =>
      only(after, later).flatMap(() => only(before, later).map((earlier): Match => [earlier, later])),
    );
    if (matches.length > 0) return matches;
  }

  const names = (groups: GroupCells[]) => listOf(groups.map(({ name }) => name));
  throw new InputError(
    `The runs have no group in common: the first has ${names(before)}, and the second ${names(after)}. Choose one group of each; in a command, with --groups FIRST,SECOND.`,
  );
}
