import { known } from '../../base/lists.js';
import { sharesAgentAndModel } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import type { SetupComponent } from '../../domain/setup.js';
import type { GroupCells } from './cells.js';
import type { Comparison } from './comparisons.js';
import type { Verdict } from './evidence.js';
import { findComparison } from './find-comparison.js';
import type { GroupReport } from './groups.js';
import { behaviourIdOf, SCORE, TOKENS } from './metrics.js';
import { watchedName } from './setup-reach.js';
import type { Interval } from './statistics/intervals.js';

type ComponentAdvice = 'KEEP' | 'PRUNE' | 'WATCH';

/** What to do with a component, by how the arm without it compares with the whole set-up on score and on each behaviour. */
function adviceFrom(verdicts: Verdict[]): ComponentAdvice {
  if (verdicts.includes('worse')) return 'KEEP';
  return verdicts.includes('undecided') ? 'WATCH' : 'PRUNE';
}

export interface ComponentVerdict {
  component: string;
  kind: SetupComponent['kind'];
  detail: string | null;
  /** The arm that lacks the component. */
  arm: string;
  agent: string;
  model: string;
  verdict: ComponentAdvice;
  /** Each behaviour's rate with the component minus its rate without it, and how the arm without it compares. */
  behaviours: { id: string; effect: number; without: Verdict }[];
  /** The mean score with the component minus the mean score without it. */
  effect: number | null;
  ci: Interval | null;
  p_adjusted: number | null;
  n: number;
  /** In how many cells of the whole set-up the model saw it. Null when that cannot be told. */
  seen: { cells: number; of: number } | null;
  /** The input tokens that the component adds to every model call: the difference of the two arms' baselines. */
  tokens_per_call: number | null;
  /** The tokens that the component adds to a whole attempt, including any work that it causes or saves. */
  tokens_per_cell: number | null;
}

/** Flips the sign, because a comparison gives "without minus with" and these figures are "with minus without". */
const reversed = (value: number | null | undefined) =>
  value === null || value === undefined ? null : 0 - value;

function seenIn(whole: GroupCells | undefined, component: SetupComponent): ComponentVerdict['seen'] {
  const lists = known(whole?.cells.map((row) => row.components_seen) ?? []);
  const watched = watchedName(component);
  const cells = lists.filter((names) => names.includes(watched)).length;
  // A hook or a setting can act and leave no trace.
  const isSilent = component.kind === 'hook' || component.kind === 'settings';
  return cells > 0 || (lists.length > 0 && !isSilent) ? { cells, of: lists.length } : null;
}

/** Empty for a run that is not an ablation. */
export function componentVerdicts(
  plan: Plan,
  groups: GroupReport[],
  comparisons: Comparison[],
  cells: GroupCells[],
): ComponentVerdict[] {
  return groups.flatMap((group) => {
    const component = plan.arms[group.arm]?.lacks;
    const whole = groups.find((other) => other.arm === plan.reference && sharesAgentAndModel(other, group));
    if (!component || !whole) return [];

    const pair = { a: group.name, b: whole.name };
    const score = findComparison(comparisons, pair, SCORE.name);
    const behaviours = comparisons.flatMap(({ a, b, metric, diff, verdict }) => {
      const id = a === pair.a && b === pair.b ? behaviourIdOf(metric) : undefined;
      return id === undefined ? [] : { id, effect: 0 - diff, without: verdict };
    });

    return {
      component: component.name,
      kind: component.kind,
      detail: component.detail ?? null,
      arm: group.arm,
      agent: group.agent,
      model: group.model,
      verdict: adviceFrom([score?.verdict ?? 'undecided', ...behaviours.map(({ without }) => without)]),
      behaviours,
      effect: reversed(score?.diff),
      ci: score?.ci ? [0 - score.ci[1], 0 - score.ci[0]] : null,
      p_adjusted: score?.p_adjusted ?? null,
      n: score?.n ?? 0,
      seen: seenIn(
        cells.find(({ name }) => name === whole.name),
        component,
      ),
      tokens_per_call: reversed(group.schema_tax),
      tokens_per_cell: reversed(findComparison(comparisons, pair, TOKENS.name)?.diff),
    };
  });
}
