import type { Prediction } from '../../domain/config.js';
import { namedGroups, sharesAgentAndModel } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import type { Comparison } from './comparisons.js';
import type { Verdict } from './evidence.js';
import { verdictOn } from './find-comparison.js';

export interface ScoredPrediction extends Omit<Prediction, 'class'> {
  class: string | null;
  /** Null when the run did not make this comparison. */
  verdict: Verdict | null;
  result: 'confirmed' | 'refuted' | 'undecided';
}

/** A prediction that names arms is scored once for each agent and model that ran both. */
function sidesOf(plan: Plan, prediction: Prediction): { a: string; b: string }[] {
  const groups = namedGroups(plan);
  const sides = groups
    .filter(({ arm }) => arm === prediction.a)
    .flatMap((a) =>
      groups
        .filter((b) => b.arm === prediction.b && sharesAgentAndModel(a, b))
        .map((b) => ({ a: a.name, b: b.name })),
    );
  return sides.length > 0 ? sides : [{ a: prediction.a, b: prediction.b }];
}

function resultOf(expected: Verdict, verdict: Verdict | null): ScoredPrediction['result'] {
  if (verdict === null || verdict === 'undecided') return 'undecided';
  return verdict === expected ? 'confirmed' : 'refuted';
}

export function scorePredictions(plan: Plan, comparisons: Comparison[]): ScoredPrediction[] {
  return plan.predictions.flatMap((prediction) =>
    sidesOf(plan, prediction).map(({ a, b }) => {
      const { metric, expect, class: cls = null } = prediction;
      const verdict = verdictOn(comparisons, { a, b }, metric, cls);
      return { a, b, metric, class: cls, expect, verdict, result: resultOf(expect, verdict) };
    }),
  );
}
