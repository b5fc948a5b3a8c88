import { standardDeviation } from 'simple-statistics';
import type { Pair } from '../../../domain/pairs.js';
import type { Plan } from '../../../domain/plan.js';
import type { GroupCells } from '../cells.js';
import type { Comparison } from '../comparisons.js';
import type { Verdict } from '../evidence.js';
import { findComparison } from '../find-comparison.js';
import { behaviourIdOf, SCORE } from '../metrics.js';
import { gating, type Regression } from '../regressions.js';
import type { RunSummary } from '../run-summary.js';
import { significanceLevel } from '../sequential.js';
import type { Interval } from '../statistics/intervals.js';
import { costRatio, scoreBounds, scoreDifferences, type CostRatio } from './bounds.js';
import type { Limits } from './limits.js';
import { finishingStep, itemsNeeded, type NextStep } from './next-step.js';
import { reasonFor } from './reason.js';
import { adviceOn, type Advice, type Weighed } from './rule.js';

/** Whether to take `a` in place of `b`. */
export interface Decision {
  a: string;
  b: string;
  advice: Advice;
  /** The most that `a`'s score can be below `b`'s, and above it. Neither is under 0. */
  max_loss: number;
  max_gain: number;
  /** `a`'s cost over `b`'s. Null when it was not measured, or `b` is free. */
  cost_ratio: number | null;
  cost_ci: Interval | null;
  cost_metric: CostRatio['metric'] | null;
  reason: string;
  to_decide: NextStep | null;
  /** The reason, and then what would decide. */
  text: string;
}

export interface DecisionInputs {
  plan: Plan;
  pairs: Pair<GroupCells>[];
  comparisons: Comparison[];
  regressions: Regression[];
  limits: Limits;
  /** The run, or the two that are compared. */
  runs: RunSummary[];
  larger: (items: number) => NextStep;
}

/** Whoever watches a run, or cancels it, chooses when to look. Only a run that was planned to stop early allows for that. */
function isPeekedAt({ status, until_decided: mayStop }: RunSummary): boolean {
  return !mayStop && (status === 'running' || status === 'cancelled');
}

function decisionOn(pair: Pair<GroupCells>, count: number, inputs: DecisionInputs): Decision[] {
  const { plan, comparisons, regressions, limits, runs, larger } = inputs;
  const names = { a: pair.a.name, b: pair.b.name };
  const isOwn = ({ a, b }: typeof names) => a === names.a && b === names.b;
  const score = findComparison(comparisons, names, SCORE.name);
  const bounds = scoreBounds(plan, pair, count);
  if (!score || !bounds) return [];

  const behavioursThatAre = (wanted: Verdict) =>
    comparisons.flatMap((each) =>
      isOwn(each) && each.verdict === wanted ? (behaviourIdOf(each.metric) ?? []) : [],
    );
  const cost = costRatio(plan, pair);
  const weighed: Weighed = {
    verdict: score.verdict,
    diff: score.diff,
    bounds,
    cost,
    betterOn: behavioursThatAre('better'),
    worseOn: behavioursThatAre('worse'),
    regressed: gating(regressions)
      .filter(isOwn)
      .map(({ item }) => item),
  };

  const advice = runs.some(isPeekedAt) ? 'undecided' : adviceOn(weighed, limits, plan.margin);
  const reason = reasonFor(advice, names, weighed, limits, plan.margin);
  const noise = () => ({
    deviation: standardDeviation(scoreDifferences(plan, pair)),
    alpha: significanceLevel(plan, count),
  });
  const nextStep = () =>
    runs.map(finishingStep).find(Boolean) ??
    larger(itemsNeeded(score, weighed, limits, plan.margin, noise()));
  const next = advice === 'undecided' ? nextStep() : null;

  return [
    {
      ...names,
      advice,
      max_loss: Math.max(0, -bounds[0]),
      max_gain: Math.max(0, bounds[1]),
      cost_ratio: cost && Number.isFinite(cost.value) ? cost.value : null,
      cost_ci: cost?.ci ?? null,
      cost_metric: cost?.metric ?? null,
      reason,
      to_decide: next,
      text: next ? `${reason} ${next.text}` : reason,
    },
  ];
}

/** One for each headline pair that has a scored item in common. */
export function decide(inputs: DecisionInputs): Decision[] {
  const leads = inputs.pairs.filter(({ headline }) => headline);
  return leads.flatMap((pair) => decisionOn(pair, leads.length, inputs));
}
