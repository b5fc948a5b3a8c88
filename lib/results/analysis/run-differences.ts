import { contentKey } from '../../base/hash.js';
import { listOf } from '../../base/input-error.js';
import { known } from '../../base/lists.js';
import { counted, shortListOf } from '../../base/wording.js';
import type { RunData } from '../../storage/runs/run-store.js';
import type { GroupCells } from './cells.js';
import { findMarkedAnswers, graderVersions } from './grading-review.js';
import type { Match } from './matching-groups.js';
import { tokenSources } from './metrics.js';

/** Conditions that must be the same in two runs before a difference in score can be attributed to the set-up. */
const CONDITIONS: Record<string, (data: RunData, group: GroupCells) => string> = {
  models: (_, { model }) => model,
  'models served': (_, { cells }) => listOf([...new Set(known(cells.map((row) => row.model_served)))].sort()),
  agents: (_, { agent }) => agent,
  'agent versions': ({ plan }, { agent }) => plan.agents[agent]?.version ?? '',
  judges: ({ plan }) => plan.judge?.model ?? 'none',
  commits: ({ plan }) => plan.commit?.slice(0, 10) ?? '',
  'kinds of isolation': ({ plan }) => plan.isolation ?? '',
  'token sources': (_, group) => tokenSources(group)[0] ?? '',
};

function itemDifferences(before: RunData, after: RunData): (string | null)[] {
  const definitions = ({ plan }: RunData) =>
    new Map(plan.items.map(({ id, prompt, grader, key }) => [id, contentKey([prompt, grader, key])]));
  const [earlier, later] = [definitions(before), definitions(after)];

  const changed = [...earlier].filter(([id, definition]) => (later.get(id) ?? definition) !== definition);
  const lone = [...earlier.keys(), ...later.keys()].filter((id) => earlier.has(id) !== later.has(id));
  return [
    changed.length > 0
      ? `The definitions differ: ${shortListOf(changed.map(([id]) => id))} changed in prompt or key.`
      : null,
    lone.length > 0
      ? `The items differ: only one run has ${shortListOf(lone)}, which the totals leave out.`
      : null,
  ];
}

function gradingDifferences(runs: RunData[]): (string | null)[] {
  const versions = graderVersions(runs.flatMap(({ rows }) => rows));
  const older = runs.filter(({ rows }) =>
    graderVersions(rows).some((version) => version !== versions.at(-1)),
  );

  return [
    ...older.map(
      ({ plan }) =>
        `The graders differ: ${plan.id} has scores from an older version. "assay regrade ${plan.id}" makes them alike, at no cost.`,
    ),
    ...runs.map(({ plan, rows }) => {
      const { length } = findMarkedAnswers(rows);
      return length > 0
        ? `${plan.id} has ${counted(length, 'answer')} to review, which its report lists.`
        : null;
    }),
  ];
}

/** A warning for each difference between two runs other than the set-up, since any could explain the scores. */
export function describeDifferences(before: RunData, after: RunData, matches: Match[]): string[] {
  const conditions = Object.entries(CONDITIONS).flatMap(([name, read]) =>
    matches.map(([earlier, later]) => {
      const [was, is] = [read(before, earlier), read(after, later)];
      if (was === is || was === '' || is === '') return null;
      return `The ${name} differ: ${was} in ${before.plan.id}, and ${is} in ${after.plan.id}.`;
    }),
  );
  return [
    ...new Set(
      known([...conditions, ...itemDifferences(before, after), ...gradingDifferences([before, after])]),
    ),
  ];
}
