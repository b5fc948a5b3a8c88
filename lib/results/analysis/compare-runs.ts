import { uniq, xorBy } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import { known } from '../../base/lists.js';
import { shortListOf } from '../../base/wording.js';
import { everyBehaviour, meaningOf, type Behaviour } from '../../domain/behaviour.js';
import { sumUsd } from '../../domain/money.js';
import type { Pair } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import type { RunData } from '../../storage/runs/run-store.js';
import type { Cause } from './causes/cause.js';
import { findCauses } from './causes/causes.js';
import { groupCells, meanOrNull, type GroupCells } from './cells.js';
import { comparePairs, type Comparison } from './comparisons.js';
import { decide, type Decision } from './decision/decisions.js';
import { largerRuns } from './decision/next-step.js';
import { checkEnoughItems, checkGateValues, type Gates } from './gates.js';
import { describeGroups, type GroupReport } from './groups.js';
import { comparisonHeadline, type Headline } from './headline.js';
import { matchGroups, nameAcrossRuns, type Match } from './matching-groups.js';
import { behaviourMetrics, COST, metricsOf, rubricMetric, SCORE, valuesOf } from './metrics.js';
import { missingScores, type MissingScores } from './missing-scores.js';
import { findRegressions, type Regression } from './regressions.js';
import { comparisonWarnings } from './result-warnings.js';
import { retryWarnings } from './retry-warnings.js';
import { describeDifferences } from './run-differences.js';
import { summariseRun } from './run-summary.js';
import { significanceLevel } from './sequential.js';
import { setupWarnings } from './setup-warnings.js';
import { fewestWins } from './statistics/sign-flip.js';
import { scoredPart } from './triggers.js';

export interface SideFigures {
  score: number | null;
  /** A task's rubric score. */
  weighted_score: number | null;
  cost_usd: number | null;
}

/** Null on a side that lacks the item. */
export interface ItemChange {
  item: string;
  before: SideFigures | null;
  after: SideFigures | null;
}

export interface ItemTable {
  before: string;
  after: string;
  items: ItemChange[];
  /** Mean scores and summed costs, over the items that both sides scored. */
  total: Omit<ItemChange, 'item'>;
}

/** A comparison of two runs. In each of `comparisons`, `a` is the later run, so the verdict is about that run. */
export interface RunComparison {
  schema_version: 1;
  headline: Headline;
  decisions: Decision[];
  causes: Cause[];
  before: string;
  after: string;
  margin: number;
  /** The groups of the later run. */
  groups: GroupReport[];
  comparisons: Comparison[];
  regressions: Regression[];
  /** In the later run, and on the items of the earlier run that both have. */
  missing_scores: MissingScores[];
  tables: ItemTable[];
  warnings: string[];
}

function figuresOf(group: GroupCells): (item: string) => SideFigures | null {
  const rubric = rubricMetric(group.cells);
  const [scores, costs, rubrics] = [
    valuesOf(group, SCORE),
    valuesOf(group, COST),
    rubric && valuesOf(group, rubric),
  ];

  return (item) => {
    if (!group.byItem.has(item)) return null;
    return {
      score: scores.get(item) ?? null,
      weighted_score: rubrics?.get(item) ?? null,
      cost_usd: costs.get(item) ?? null,
    };
  };
}

function totalOf(changes: ItemChange[], side: 'before' | 'after'): SideFigures {
  const bothHave = ({ before, after }: ItemChange, figure: keyof SideFigures) =>
    known([before?.[figure], after?.[figure]]).length === 2;
  const scored = changes.filter((change) => bothHave(change, 'score'));
  const shared = (figure: keyof SideFigures) =>
    known(scored.filter((change) => bothHave(change, figure)).map((change) => change[side]?.[figure]));

  return {
    score: meanOrNull(shared('score')),
    weighted_score: meanOrNull(shared('weighted_score')),
    cost_usd: shared('cost_usd').length > 0 ? sumUsd(shared('cost_usd')) : null,
  };
}

function tableOf({ a, b }: Pair<GroupCells>, ids: string[]): ItemTable {
  const [before, after] = [figuresOf(b), figuresOf(a)];
  const items = ids.map((item) => ({ item, before: before(item), after: after(item) }));
  return {
    before: b.name,
    after: a.name,
    items,
    total: { before: totalOf(items, 'before'), after: totalOf(items, 'after') },
  };
}

function runWarnings(
  { plan, state, rows }: RunData,
  matches: Match[],
  groups: GroupCells[],
): (string | null)[] {
  const unmatched = groups.filter((group) => !matches.flat().includes(group)).map(({ name }) => name);

  return [
    state.status === 'complete' ? null : `${plan.id} is not complete: it is ${state.status}.`,
    plan.untilDecided
      ? `${plan.id} could stop early on its own results, which these intervals do not allow for.`
      : null,
    unmatched.length > 0 ? `Not compared: ${shortListOf(unmatched)} of ${plan.id}.` : null,
    ...setupWarnings(plan, rows),
  ];
}

/** The ids of the behaviours that only one run has, or that mean something else in the other. */
function redefinedBehaviours(before: Plan, after: Plan): string[] {
  const differing = xorBy(everyBehaviour(before), everyBehaviour(after), (each) => each.id + meaningOf(each));
  return uniq(differing.map(({ id }) => id));
}

/** Compares two runs. Throws if they share no scored item, or if a gate in `options` could never trip on them. */
export function compareRuns(
  first: RunData,
  second: RunData,
  options: Gates & { groups?: string[] } = {},
): RunComparison {
  const [before, after] = [scoredPart(first), scoredPart(second)];
  const [earlier, later] = [groupCells(before.plan, before.rows), groupCells(after.plan, after.rows)];
  const matches = matchGroups(earlier, later, options.groups);
  const renamed = ({ plan }: RunData, group: GroupCells) => ({ ...group, name: nameAcrossRuns(plan, group) });
  const pairs = matches.map(([was, is]) => ({
    a: renamed(after, is),
    b: renamed(before, was),
    headline: true,
  }));

  const earlierIds = new Set(before.plan.items.map(({ id }) => id));
  const redefined = redefinedBehaviours(before.plan, after.plan);
  const alike = (behaviours?: Behaviour[]) => behaviours?.filter(({ id }) => !redefined.includes(id));
  const plan: Plan = {
    ...after.plan,
    behaviours: alike(after.plan.behaviours),
    items: after.plan.items
      .filter(({ id }) => earlierIds.has(id))
      .map((item) => ({ ...item, behaviours: alike(item.behaviours) })),
    untilDecided: false,
  };
  const metrics = metricsOf([...before.rows, ...after.rows]);
  const comparisons = comparePairs(plan, pairs, metrics);
  const regressions = findRegressions(plan, pairs);
  const runs = [summariseRun(first), summariseRun(second)];
  const decisions = decide({
    plan,
    pairs,
    comparisons,
    regressions,
    limits: options,
    runs,
    larger: (items) => largerRuns(runs, items),
  });
  const headline = comparisonHeadline({ comparisons, regressions, decisions });
  if (!headline) {
    throw new InputError(
      `${before.plan.id} and ${after.plan.id} have no scored item in common. Compare two runs of one set.`,
    );
  }

  checkGateValues(options);
  checkEnoughItems(options, plan, fewestWins(significanceLevel(plan, pairs.length)));

  const [laterSides, earlierSides] = [pairs.map(({ a }) => a), pairs.map(({ b }) => b)];
  const groups = describeGroups(after.plan, laterSides, [...metrics, ...behaviourMetrics(after.plan)]);
  const everyGroup = [...groups, ...describeGroups(before.plan, earlierSides, [SCORE])];
  const ids = [...new Set([...earlierIds, ...after.plan.items.map(({ id }) => id)])];
  const warnings = known([
    ...describeDifferences(before, after, matches),
    redefined.length > 0
      ? `Not compared: the behaviours ${shortListOf(redefined)}, which the runs do not define alike. "assay regrade" gives a run today's.`
      : null,
    ...runWarnings(before, matches, options.groups?.length ? [] : earlier),
    ...runWarnings(after, matches, options.groups?.length ? [] : later),
    ...retryWarnings(plan, pairs, everyGroup, comparisons),
    ...comparisonWarnings(comparisons, everyGroup),
  ]);

  return {
    schema_version: 1,
    headline,
    decisions,
    causes: findCauses(pairs, after.plan, before.plan),
    before: before.plan.id,
    after: after.plan.id,
    margin: plan.margin,
    groups,
    comparisons,
    regressions,
    missing_scores: [...missingScores(after, laterSides), ...missingScores(before, earlierSides, plan.items)],
    tables: pairs.map((pair) => tableOf(pair, ids)),
    warnings: [...new Set(warnings)],
  };
}
