import { InputError } from '../../base/input-error.js';
import { counted, signed, span } from '../../base/wording.js';
import { isTask } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import { sourceOf } from '../../sources/table.js';
import type { Comparison } from './comparisons.js';
import type { Decision } from './decision/decisions.js';
import { checkLimits, limitTrips } from './decision/limit-gates.js';
import type { Limits } from './decision/limits.js';
import { behaviourLeads } from './find-comparison.js';
import type { GroupReport } from './groups.js';
import { describeMissing, type MissingScores } from './missing-scores.js';
import { fewestItems, hasHeadline } from './power.js';
import { gating, type Regression } from './regressions.js';
import type { RunSummary } from './run-summary.js';
import type { SetupReach } from './setup-reach.js';
import { FEWEST_FOR_INTERVAL } from './statistics/amounts.js';
import { scoredItems } from './triggers.js';

export interface Gates extends Limits {
  /** `undecided` also trips on whatever `worse` does. */
  failOn?: 'worse' | 'undecided';
  minScore?: number;
}

/** What gates look at: a report, or a comparison of two runs. */
export interface Gated {
  run?: RunSummary;
  groups: GroupReport[];
  comparisons: Comparison[];
  regressions: Regression[];
  /** Absent from a report that release 0.1.0 wrote. */
  missing_scores?: MissingScores[];
  decisions?: Decision[];
  setup?: SetupReach;
}

export function checkGateValues({ minScore, ...limits }: Gates): void {
  checkLimits(limits);
  if (minScore === undefined || (minScore > 0 && minScore <= 1)) return;

  const fault = minScore > 1 ? 'would always trip' : 'could never trip';
  throw new InputError(
    `--min-score ${minScore} ${fault}: scores run from 0 to 1. Give a score above 0, up to 1.`,
  );
}

/**
 * Throws when there are too few items for a gate ever to trip. A tier is exempt from that for `--fail-on`, because a single
 * regression trips the gate without a significant verdict.
 */
export function checkEnoughItems({ failOn, maxCostRatio }: Gates, plan: Plan, fewest: number): void {
  const items = scoredItems(plan);
  if (maxCostRatio !== undefined && items.length < FEWEST_FOR_INTERVAL) {
    throw new InputError(
      `--max-cost-ratio could never trip: ${counted(items.length, 'item')} cannot show that cost rose. Use at least ${FEWEST_FOR_INTERVAL}.`,
    );
  }

  const isTier = items.some(isTask) && !sourceOf(plan).traits.gatesOnVerdictsOnly;
  if (failOn !== 'worse' || items.length >= fewest || isTier) return;

  throw new InputError(
    `--fail-on worse could never trip: no result on ${counted(items.length, 'item')} can be significant. Use at least ${fewest} items, or gate on --min-score.`,
  );
}

/** The gates that set one group against another, as their flags. */
function comparingGates({ failOn, maxLoss, maxCostRatio }: Gates): string[] {
  const flags = { '--fail-on': failOn, '--max-loss': maxLoss, '--max-cost-ratio': maxCostRatio };
  return Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : `${flag} ${value}`));
}

/** Refuses a gate that would pass whatever the agent did. */
export function checkGatesCanTrip(plan: Plan, gates: Gates): void {
  checkGateValues(gates);
  if (plan.noEffect !== undefined) return;

  const [comparing] = comparingGates(gates);
  if (comparing !== undefined && !hasHeadline(plan)) {
    throw new InputError(
      `${comparing} could never trip: no group is compared with the reference arm "${plan.reference}". Add an arm with --arms or --against, or gate two runs with "assay compare".`,
    );
  }
  checkEnoughItems(gates, plan, fewestItems(plan));
}

function describeVerdict({ a, b, metric, verdict, diff, ci }: Comparison): string {
  return `${a} is ${verdict} against ${b} (${metric} ${signed(diff)}${ci ? `, ${span(ci)}` : ''})`;
}

function verdictTrips({ comparisons, regressions }: Gated, failOn: Gates['failOn']): string[] {
  if (failOn === undefined) return [];

  const leads = comparisons.filter(({ headline }) => headline);
  const reasons = [
    ...leads.filter(({ verdict }) => verdict === 'worse' || verdict === failOn).map(describeVerdict),
    ...behaviourLeads(comparisons)
      .filter(({ verdict }) => verdict === 'worse')
      .map(describeVerdict),
    ...gating(regressions).map(({ item, a, b }) => {
      return `regression on ${item}, which ${b} passed in every repetition and ${a} failed in every one`;
    }),
  ];
  if (leads.length === 0 && failOn === 'undecided') reasons.push('no item was scored on both sides');
  return reasons.map((reason) => `--fail-on ${failOn}: ${reason}.`);
}

/** With `--against`, the reference arm is the old set-up. It is exempt, or a change that fixes a low score would fail. */
function heldToMinScore({ run, groups }: Gated): GroupReport[] {
  return groups.filter(({ arm }) => !run?.against || arm !== run.reference);
}

function scoreTrips(report: Gated, minScore: number | undefined): string[] {
  if (minScore === undefined) return [];

  return heldToMinScore(report).flatMap(({ name, metrics }) => {
    const score = metrics.score?.mean ?? null;
    if (score === null) return [`--min-score ${minScore}: ${name} has no score.`];
    return score < minScore - 1e-9 ? [`--min-score ${minScore}: ${name} scores ${score.toFixed(4)}.`] : [];
  });
}

/** The reasons to fail that come from missing scores. No gate passes on those: any of them could have tripped it. */
export function missingScoreTrips(report: Gated, gates: Gates): string[] {
  const missing = report.missing_scores ?? [];
  const [comparing] = comparingGates(gates);
  if (comparing !== undefined) return missing.map((each) => `${comparing}: ${describeMissing(each)}.`);

  const { minScore } = gates;
  if (minScore === undefined) return [];

  const tested = new Set(heldToMinScore(report).map(({ name }) => name));
  return missing
    .filter(({ group }) => tested.has(group))
    .map((each) => `--min-score ${minScore}: ${describeMissing(each)}.`);
}

/** One sentence for each reason to fail. Empty when every gate holds. */
export function trippedGates(report: Gated, gates: Gates): string[] {
  if (report.setup?.no_effect) return [];

  return [
    ...verdictTrips(report, gates.failOn),
    ...scoreTrips(report, gates.minScore),
    ...limitTrips(report.decisions ?? [], gates),
    ...missingScoreTrips(report, gates),
  ];
}
