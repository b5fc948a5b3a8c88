import { mean } from 'simple-statistics';
import { known } from '../../base/lists.js';
import type { Pair } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import { differencesOf, itemsByClass, paired, type GroupCells } from './cells.js';
import {
  fixedSampleEvidence,
  verdictsForFamily,
  type Claim,
  type ClaimVerdict,
  type Verdict,
} from './evidence.js';
import { pairsOnFirstAttempts } from './first-attempts.js';
import { mainFamily } from './main-family.js';
import { behaviourIdOf, SCORE, tokenSources, valuesOf, type Metric } from './metrics.js';
import { sensitivityOf, type Sensitivity } from './sensitivity.js';
import { sequentialEvidence, significanceLevel } from './sequential.js';
import { amountInterval, ratioInterval } from './statistics/amounts.js';
import { detectableDifference, itemsToDetect, noiseOf } from './statistics/detectable.js';
import { NEGLIGIBLE, tInterval, type Interval } from './statistics/intervals.js';
import { signFlipP } from './statistics/sign-flip.js';

/** Random draws for an exploratory p-value. There are many such p-values, and they need less precision. */
const EXPLORATORY_DRAWS = 10_000;
/** Two expenses are equivalent when the whole interval of their difference is within this share of `b`'s mean. */
export const EXPENSE_MARGIN = 0.05;

export interface Comparison {
  a: string;
  b: string;
  class: string | null;
  metric: string;
  /** The number of items that both groups have. */
  n: number;
  mean_a: number;
  mean_b: number;
  /** a − b. */
  diff: number;
  /** Null for an expense on too few items. */
  ci: Interval | null;
  /** Student's interval, for checking against other tools. It is too narrow when most scores are near 0 or 1. */
  ci_t: Interval | null;
  /** For expenses: a / b. */
  ratio: { value: number; ci: Interval | null } | null;
  /** The number of items on which `a` is above `b`, and below it. */
  above: number;
  below: number;
  p: number;
  p_adjusted: number;
  /** The smallest difference found at 80% power. Null when no result could be significant. */
  detectable: number | null;
  /** How `a` compares with `b`. */
  verdict: Verdict;
  headline: boolean;
  exploratory: boolean;
  /** Why the interval seems to disagree with the verdict, when it does. */
  note: string | null;
  /** For an undecided overall score: how many items would be needed to detect `difference`. */
  needed: { items: number; difference: number } | null;
  /** Set only for an overall score that left out void or unscored cells. */
  sensitivity: Sensitivity | null;
  /** For an overall score, when retries replaced failed cells: the verdict had those failures stood. */
  first_verdict: Verdict | null;
}

interface Member extends Claim {
  pair: Pair<GroupCells>;
  cls: string | null;
  values: [number, number][];
}

const meansOf = (values: [number, number][]): [number, number] => [
  mean(values.map(([a]) => a)),
  mean(values.map(([, b]) => b)),
];

function expenseClaim(values: [number, number][]): Claim {
  const [meanA, meanB] = values.length > 0 ? meansOf(values) : [0, 0];
  if (meanA === 0 && meanB === 0) return { evidence: null, margin: 0 };

  const differences = differencesOf(values);
  const p = signFlipP(differences, EXPLORATORY_DRAWS);
  const evidence = { diff: mean(differences), ci: amountInterval(differences, meanB), p };
  return { evidence, margin: EXPENSE_MARGIN * meanB, lessIsBetter: true };
}

function noteOn({ evidence, verdict, margin }: Member & ClaimVerdict): string | null {
  if (!evidence?.ci) return null;

  const [low, high] = evidence.ci;
  const holdsZero = low <= 0 && high >= 0;
  if (verdict !== 'better' && verdict !== 'worse') {
    return holdsZero ? null : 'The interval leaves out 0, but the adjusted test is not significant.';
  }
  if (holdsZero)
    return 'The interval holds 0 because it allows for a rare, large reversal that no item showed.';
  return low > -margin && high < margin ? 'The difference is real, but smaller than the margin.' : null;
}

function describe(
  plan: Plan,
  metric: Metric,
  member: Member & ClaimVerdict,
  alpha: number,
): Comparison | null {
  const { pair, cls, values, evidence, verdict, p_adjusted } = member;
  if (!evidence) return null;

  const differences = differencesOf(values);
  const [meanA, meanB] = meansOf(values);
  const isExpense = metric.kind === 'expense';
  const isPrimary = metric === SCORE && cls === null;
  const noise = noiseOf(differences, isExpense ? meanB : 1);
  const detectable = detectableDifference(noise, values.length, alpha);
  const target = Math.max(Math.abs(evidence.diff), plan.margin);
  const neededItems = () => Math.max(itemsToDetect(noise, target, alpha), Math.ceil(values.length * 1.25));

  return {
    a: pair.a.name,
    b: pair.b.name,
    class: cls,
    metric: metric.name,
    n: values.length,
    mean_a: meanA,
    mean_b: meanB,
    ...evidence,
    ci_t: tInterval(differences),
    ratio: isExpense && meanA > 0 && meanB > 0 ? { value: meanA / meanB, ci: ratioInterval(values) } : null,
    above: differences.filter((difference) => difference > NEGLIGIBLE).length,
    below: differences.filter((difference) => difference < -NEGLIGIBLE).length,
    p_adjusted,
    detectable: detectable === null || isExpense ? detectable : Math.min(1, detectable),
    verdict,
    headline: isPrimary && pair.headline,
    exploratory: !isPrimary && behaviourIdOf(metric.name) === undefined,
    note: noteOn(member),
    needed: isPrimary && verdict === 'undecided' ? { items: neededItems(), difference: target } : null,
    sensitivity: null,
    first_verdict: null,
  };
}

/**
 * Compares the pairs on one metric, either over all items or in each class. These comparisons form one family: their
 * p-values are adjusted together.
 */
function compareFamily(
  plan: Plan,
  metric: Metric,
  pairs: Pair<GroupCells>[],
  scopes: [string | null, string[]][],
) {
  const groups = new Set(pairs.flatMap(({ a, b }) => [a, b]));
  const figures = new Map([...groups].map((group) => [group, valuesOf(group, metric)]));
  const figuresOf = (group: GroupCells) => figures.get(group) ?? new Map<string, number>();

  const members = pairs.flatMap((pair) =>
    scopes.map(([cls, items]): Member => {
      const values = paired(figuresOf(pair.a), figuresOf(pair.b), items);
      const member = { pair, cls, values, margin: plan.margin };

      if (metric.kind === 'expense') return { ...member, ...expenseClaim(values) };
      if (values.length === 0) return { ...member, evidence: null };
      if (metric === SCORE && plan.untilDecided) {
        return { ...member, evidence: sequentialEvidence(plan, pair, items) };
      }
      return { ...member, evidence: fixedSampleEvidence(differencesOf(values), EXPLORATORY_DRAWS) };
    }),
  );

  const alpha = significanceLevel(plan, members.length);
  return verdictsForFamily(members).map((member) => describe(plan, metric, member, alpha));
}

function compareMainFamily(plan: Plan, pairs: Pair<GroupCells>[]) {
  const { size, verdicts } = mainFamily(plan, pairs);
  return verdicts.map((member) =>
    describe(plan, member.metric, { ...member, cls: null }, significanceLevel(plan, size)),
  );
}

/** Each pair on each behaviour, and on each metric overall and by class. Overall scores come first. */
export function comparePairs(plan: Plan, pairs: Pair<GroupCells>[], metrics: Metric[]): Comparison[] {
  const overall: [null, string[]][] = [[null, plan.items.map(({ id }) => id)]];
  const classes = [...itemsByClass(plan)];
  const sameSource = pairs.filter(({ a, b }) => tokenSources(a)[0] === tokenSources(b)[0]);

  const exploratory = metrics
    .filter(({ kind }) => kind !== 'count')
    .flatMap((metric) =>
      (metric === SCORE ? [classes] : [overall, classes]).flatMap((scopes) =>
        compareFamily(plan, metric, metric.isTokens ? sameSource : pairs, scopes),
      ),
    );

  const comparisons = [...compareMainFamily(plan, pairs), ...exploratory];

  sensitivityOf(plan, pairs).forEach((verdicts, index) => {
    const primary = comparisons[index];
    if (!primary || !verdicts) return;
    const survives = verdicts.best === primary.verdict && verdicts.worst === primary.verdict;
    primary.sensitivity = { ...verdicts, survives };
  });
  compareMainFamily(plan, pairsOnFirstAttempts(pairs))
    .slice(0, pairs.length)
    .forEach((first, index) => {
      const primary = comparisons[index];
      if (primary && first) primary.first_verdict = first.verdict;
    });
  return known(comparisons);
}
