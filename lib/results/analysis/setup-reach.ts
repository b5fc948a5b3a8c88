import { uniq } from 'es-toolkit';
import type { Plan } from '../../domain/plan.js';
import type { SetupChange, SetupComponent } from '../../domain/setup.js';
import { isVoid, type GroupCells } from './cells.js';

/** How often a group's model was shown what only its arm has. */
export interface ChangeSeen {
  group: string;
  seen: number;
  /** The cells in which that could be told. A permission, for one, leaves no trace in a request. */
  of: number;
}

/** What of the set-up reached the model. */
export interface SetupReach {
  /** Why nothing was run. */
  no_effect: string | null;
  changes: SetupChange[];
  change_seen: ChangeSeen[];
  never_loaded: SetupComponent[];
  remote_servers: string[];
}

/** The name under which a row lists a component as seen. A section of a file is watched as its whole file. */
export function watchedName({ name, kind }: SetupComponent): string {
  return kind === 'section' ? name.replace(/(#[^#]*|:\d+)$/, '') : name;
}

export function setupReach(plan: Plan, groups: GroupCells[]): SetupReach {
  const counted = groups.map(({ name, cells }) => ({
    group: name,
    rows: cells.filter((row) => !isVoid(row)),
  }));

  return {
    no_effect: plan.noEffect ?? null,
    changes: plan.changes ?? [],
    change_seen: counted.flatMap(({ group, rows }) => {
      const observable = rows.filter((row) => typeof row.change_seen === 'boolean');
      return observable.length > 0
        ? { group, seen: observable.filter((row) => row.change_seen).length, of: observable.length }
        : [];
    }),
    never_loaded: plan.neverLoaded ?? [],
    remote_servers: uniq(counted.flatMap(({ rows }) => rows.flatMap((row) => row.remote_servers ?? []))),
  };
}

export function reachWarnings({ change_seen: counts, remote_servers: remote }: SetupReach): string[] {
  const isUnseen = counts.length > 0 && counts.every(({ seen }) => seen === 0);

  return [
    ...(isUnseen
      ? [
          'The model saw the change in no cell, so a difference between the arms is not its effect. Use items that call for what was changed.',
        ]
      : []),
    ...remote.map(
      (name) => `Agents could reach the remote server "${name}", which may hold what an item asks for.`,
    ),
  ];
}
