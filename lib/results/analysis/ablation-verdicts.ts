import { sharesAgentAndModel } from '../../domain/pairs.js';
import type { Plan, SetupComponent } from '../../domain/plan.js';
import { findComparison, type Comparison } from './comparisons.js';
import type { Verdict } from './evidence.js';
import type { GroupReport } from './groups.js';
import { SCORE, TOKENS } from './metrics.js';
import type { Interval } from './statistics/intervals.js';

/** What to do with a component, by how the arm without it compares with the whole set-up. */
const ADVICE = {
  worse: 'KEEP',
  equivalent: 'PRUNE',
  better: 'PRUNE',
  undecided: 'WATCH',
} as const satisfies Record<Verdict, string>;

export interface ComponentVerdict {
  component: string;
  kind: SetupComponent['kind'];
  detail: string | null;
  /** The arm that lacks the component. */
  arm: string;
  agent: string;
  model: string;
  verdict: (typeof ADVICE)[Verdict];
  /** The mean score with the component minus the mean score without it. */
  effect: number | null;
  ci: Interval | null;
  p_adjusted: number | null;
  n: number;
  /** The input tokens that the component adds to every model call: the difference of the two arms' baselines. */
  tokens_per_call: number | null;
  /** The tokens that the component adds to a whole attempt, including any work that it causes or saves. */
  tokens_per_cell: number | null;
}

/** Flips the sign, because a comparison gives "without minus with" and these figures are "with minus without". */
const reversed = (value: number | null | undefined) =>
  value === null || value === undefined ? null : 0 - value;

/** Empty for a run that is not an ablation. */
export function componentVerdicts(
  plan: Plan,
  groups: GroupReport[],
  comparisons: Comparison[],
): ComponentVerdict[] {
  return groups.flatMap((group) => {
    const component = plan.arms[group.arm]?.lacks;
    const whole = groups.find((other) => other.arm === plan.reference && sharesAgentAndModel(other, group));
    if (!component || !whole) return [];

    const pair = { a: group.name, b: whole.name };
    const score = findComparison(comparisons, pair, SCORE.name);

    return {
      component: component.name,
      kind: component.kind,
      detail: component.detail ?? null,
      arm: group.arm,
      agent: group.agent,
      model: group.model,
      verdict: ADVICE[score?.verdict ?? 'undecided'],
      effect: reversed(score?.diff),
      ci: score ? [0 - score.ci[1], 0 - score.ci[0]] : null,
      p_adjusted: score?.p_adjusted ?? null,
      n: score?.n ?? 0,
      tokens_per_call: reversed(group.schema_tax),
      tokens_per_cell: reversed(findComparison(comparisons, pair, TOKENS.name)?.diff),
    };
  });
}
