import { minBy } from 'es-toolkit';
import { listOf } from '../../base/input-error.js';
import { groupBy, known } from '../../base/lists.js';
import { counted, percent, shortListOf, span, times, wholeNumber } from '../../base/wording.js';
import { formatUsd } from '../../domain/money.js';
import type { ComponentVerdict } from './ablation-verdicts.js';
import type { Comparison } from './comparisons.js';
import type { Decision } from './decision/decisions.js';
import { finishingStep, type NextStep } from './decision/next-step.js';
import type { Verdict } from './evidence.js';
import { behaviourLeads, describeDifference, findComparison } from './find-comparison.js';
import type { Findings } from './findings.js';
import { behaviourIdOf } from './metrics.js';
import { gating, type Regression } from './regressions.js';
import type { TriggerRate } from './triggers.js';

/** A report's first three lines: the verdict, the cost, and how strong the evidence is or what run could decide. */
export type Headline = [answer: string, cost: string, trust: string];

/** Beyond this many comparisons the lines name the verdicts, and leave the figures to the table. */
const MOST_SPELLED_OUT = 3;

const UNDECIDED = 'Undecided:';
const TRIGGERS = 'Triggers:';

const RELATION: Record<Verdict, string> = {
  better: 'is better than',
  worse: 'is worse than',
  equivalent: 'is equivalent to',
  undecided: 'cannot be told from',
};

function answerLine(leads: Comparison[], regressions: Regression[]): string {
  const spelled = (lead: Comparison) =>
    `${lead.a} ${RELATION[lead.verdict]} ${lead.b} (score ${describeDifference(lead)})`;
  const tally = [...groupBy(leads, ({ verdict, b }) => `${RELATION[verdict]} ${b}`)].map(
    ([relation, members]) =>
      `${shortListOf(members.map(({ a }) => a))} ${members.length > 1 ? relation.replace(/^is/, 'are') : relation}`,
  );

  const opening = leads.every(({ verdict }) => verdict === 'undecided') ? UNDECIDED : 'Verdict:';
  const body = leads.length > MOST_SPELLED_OUT ? tally : leads.map(spelled);
  const regressed = [...new Set(gating(regressions).map(({ item }) => item))];
  return `${opening} ${body.join('; ')}.${regressed.length > 0 ? ` Regressed: ${shortListOf(regressed)}.` : ''}`;
}

/** The behaviours that differ, as a sentence to follow the verdict on the score. */
function behaviourClause(comparisons: Comparison[]): string {
  const all = behaviourLeads(comparisons);
  const isOnePair = comparisons.filter(({ headline }) => headline).length === 1;
  const decided = all.filter(({ verdict }) => verdict === 'better' || verdict === 'worse');
  if (decided.length === 0) return all.length > 0 ? ' No behaviour is shown to differ.' : '';

  const clauses = decided.map(({ a, verdict, metric, mean_a: own, mean_b: other }) => {
    return `${isOnePair ? '' : `${a} is `}${verdict} on ${behaviourIdOf(metric) ?? ''} (${percent(own)} against ${percent(other)})`;
  });
  return ` In behaviour, ${isOnePair ? `${decided[0]?.a ?? ''} is ` : ''}${shortListOf(clauses)}.`;
}

function ablationLine(components: ComponentVerdict[]): string {
  const isRepeated = new Set(components.map(({ component }) => component)).size < components.length;
  const nameOf = ({ component, agent, model }: ComponentVerdict) =>
    isRepeated ? `${component} (${agent}/${model})` : component;

  const tally = [...groupBy(components, ({ verdict }) => verdict)].sort(([a], [b]) => a.localeCompare(b));
  return `Verdict: ${tally.map(([verdict, members]) => `${verdict} ${shortListOf(members.map(nameOf))}`).join('; ')}.`;
}

function costLine(leads: Comparison[], comparisons: Comparison[]): string {
  const ratioOf = (lead: Comparison, metric: string) => findComparison(comparisons, lead, metric)?.ratio;

  const clauses = leads.map((lead) => {
    const cost = findComparison(comparisons, lead, 'cost_usd');
    const tokens = ratioOf(lead, 'total_tokens');
    const parts = known([
      cost?.ratio && `${times(cost.ratio.value)} the dollars`,
      tokens && `${times(tokens.value)} the tokens`,
    ]);
    const amounts = cost ? `${formatUsd(cost.mean_a)} an item against ${formatUsd(cost.mean_b)}` : null;

    if (parts.length === 0) return amounts && `${lead.a} takes ${amounts} for ${lead.b}`;
    return `${lead.a} takes ${listOf(parts)} of ${lead.b}${amounts && leads.length === 1 ? ` (${amounts})` : ''}`;
  });

  const shown = known(clauses).slice(0, MOST_SPELLED_OUT);
  if (shown.length === 0) return 'Cost: no dollars or tokens were measured that could be compared.';
  return `Cost: ${shown.join('; ')}${known(clauses).length > shown.length ? '; the tables have the rest' : ''}.`;
}

/** What to do about a run that has cells left. */
function stepToFinish(decisions: Decision[]): NextStep | undefined {
  return known(decisions.map(({ to_decide: next }) => next)).find(({ items }) => items === null);
}

/** The undecided comparison that needs the fewest items. */
function nearestToVerdict(leads: Comparison[]) {
  const open = leads.flatMap(({ needed, ...lead }) => (needed ? { ...lead, needed } : []));
  return minBy(open, ({ needed }) => needed.items);
}

function describeReach({ n, detectable }: Comparison): string {
  return detectable === null
    ? `no result on ${counted(n, 'item')} could be significant`
    : `${counted(n, 'item')} can detect only a difference of about ${detectable.toFixed(2)}`;
}

function evidenceLine(leads: Comparison[]): string {
  const nearest = nearestToVerdict(leads);
  if (nearest) return `Evidence: ${describeReach(nearest)}.`;

  const items = counted(Math.min(...leads.map(({ n }) => n)), 'paired item');
  const fragile = leads.some(({ sensitivity }) => sensitivity?.survives === false);
  const tested = leads.filter(({ verdict }) => verdict !== 'equivalent').map(({ p_adjusted }) => p_adjusted);
  const highest = Math.max(0.001, Math.ceil(Math.max(...tested) * 1000) / 1000);
  const strength =
    tested.length > 0 ? `adjusted p at most ${highest}` : 'the whole interval inside the margin';
  return known([
    `Evidence: ${items}, ${strength}.`,
    fragile ? 'Void cells could change the verdict.' : null,
    leads.find(({ note }) => note !== null)?.note,
  ]).join(' ');
}

function trustLine(leads: Comparison[]): string {
  const nearest = nearestToVerdict(leads);
  if (!nearest) return evidenceLine(leads);

  const { items, difference } = nearest.needed;
  const subject = leads.length > 1 ? ` for ${nearest.a}` : '';
  return `To decide: ${describeReach(nearest)}; about ${counted(items, 'item')} would detect ${difference.toFixed(2)}${subject}.`;
}

function retryCaveat(leads: Comparison[]): string {
  const restsOnRetries = leads.some(({ verdict, first_verdict: first }) => (first ?? verdict) !== verdict);
  return restsOnRetries ? ' First attempts give another verdict: failed cells were retried.' : '';
}

/** Null when there is nothing to compare. */
export function comparisonHeadline({
  comparisons,
  regressions,
  decisions = [],
  components = [],
}: Pick<Findings, 'comparisons' | 'regressions'> & Partial<Findings>): Headline | null {
  const leads = comparisons.filter(({ headline }) => headline);
  if (leads.length === 0) return null;

  const answer =
    components.length > 0
      ? ablationLine(components)
      : answerLine(leads, regressions) + behaviourClause(comparisons);
  const trust = stepToFinish(decisions)?.text ?? trustLine(leads);
  return [answer, costLine(leads, comparisons), trust + retryCaveat(leads)];
}

export function isTriggerHeadline([answer]: Headline): boolean {
  return answer.startsWith(TRIGGERS);
}

/**
 * The headline's lines as they read under the advice. The advice says whether the change is decided and what would
 * decide it, so these lines are about the score alone.
 */
export function linesUnderAdvice(
  headline: Headline,
  comparisons: Comparison[],
  decisions: Decision[],
): string[] {
  if (isTriggerHeadline(headline)) return [...headline];

  const [answer, cost] = headline;
  const leads = comparisons.filter((each) => each.headline);
  return known([
    answer.startsWith(UNDECIDED) ? `Score:${answer.slice(UNDECIDED.length)}` : answer,
    cost,
    stepToFinish(decisions) ? null : evidenceLine(leads) + retryCaveat(leads),
  ]);
}

/** Null unless the run had nothing to measure. */
export function headlineOfEmptyRun(reason: string | undefined): Headline | null {
  if (reason === undefined) return null;
  return [reason, 'Cost: nothing was run or spent.', 'To see what each agent loads, run "assay context".'];
}

/** The headline of a run that compares nothing. */
export function headlineWithoutComparison({ groups, run }: Pick<Findings, 'groups' | 'run'>): Headline {
  const scored = groups.filter(({ metrics }) => (metrics.score?.n ?? 0) > 0).slice(0, MOST_SPELLED_OUT);
  if (scored.length === 0) {
    return [
      'No verdict: no cell has been scored.',
      'Cost: no scored answer to set it against.',
      finishingStep(run)?.text ?? `To decide: run its void cells again: assay retry ${run.id} --failed`,
    ];
  }

  const scores = scored.map(({ name, metrics: { score } }) => {
    const interval = score?.ci ? ` (95% interval ${span(score.ci, (end) => end.toFixed(2))})` : '';
    return `${name} scores ${(score?.mean ?? 0).toFixed(2)}${interval} on ${counted(score?.n ?? 0, 'item')}`;
  });
  const costs = scored.map(({ name, metrics }) => {
    const [usd = null, tokens = null] = [metrics.cost_usd?.mean, metrics.total_tokens?.mean];
    const parts = known([
      usd === null ? null : formatUsd(usd),
      tokens === null ? null : `${wholeNumber(tokens)} tokens`,
    ]);
    return parts.length > 0 ? `${name} takes ${listOf(parts)} an item` : `not measured for ${name}`;
  });
  const advice =
    groups.length === 1
      ? 'run a second arm, or set this run beside another with "assay compare"'
      : 'the reference arm and another need scores on the same items, with the same agent and model';

  return [`No comparison: ${scores.join('; ')}.`, `Cost: ${costs.join('; ')}.`, `To decide: ${advice}.`];
}

/** The headline of a run that has only triggers. Null when none has been seen. */
export function triggerHeadline({
  run,
  triggers,
  groups,
}: Pick<Findings, 'run' | 'triggers' | 'groups'>): Headline | null {
  const rate = (found: TriggerRate | null, which: string) =>
    found &&
    `${percent(found.value)} of the time on ${counted(found.n, 'prompt')} that ${which} (95% interval ${span(found.ci, percent)})`;
  const clauses = triggers.flatMap(({ skill, group, hit_rate: hits, false_alarm_rate: alarms }) => {
    const rates = known([rate(hits, 'should trigger it'), rate(alarms, 'should not')]);
    return rates.length > 0
      ? `${skill} fires ${rates.join(', and ')}${groups.length > 1 ? `, in ${group}` : ''}`
      : [];
  });
  if (clauses.length === 0) return null;

  const [, cost] = headlineWithoutComparison({ groups, run });
  return [
    `${TRIGGERS} ${clauses.join('; ')}.`,
    cost,
    'To see whether it helps once it fires, add cases to its evals/evals.json.',
  ];
}
