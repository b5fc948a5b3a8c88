import { uniq } from 'es-toolkit';
import { listOf } from '../../base/input-error.js';
import { known } from '../../base/lists.js';
import { counted, shortListOf } from '../../base/wording.js';
import { OFFLINE_MODEL } from '../../domain/model.js';
import { formatUsd } from '../../domain/money.js';
import type { Plan } from '../../domain/plan.js';
import type { GroupCells } from './cells.js';
import type { Comparison } from './comparisons.js';
import type { Findings } from './findings.js';
import type { GroupReport } from './groups.js';
import { tokenSources } from './metrics.js';

/** A set is saturated when every group's mean is within this of an end of the scale. */
const SATURATION = 0.05;
/** An unfinished run may have fewer items than this all right by chance. */
const ITEMS_FOR_SATURATION = 10;

function progressWarnings({ run }: Findings): (string | null)[] {
  const progress = `${run.finished} of ${counted(run.planned, 'cell')}`;
  const isEarly = run.finished < run.planned;
  const reason = run.reason === null ? '' : ` ${run.reason}`;

  return [
    run.status === 'complete'
      ? null
      : `The run is not complete: it is ${run.status}, with ${progress} finished.${reason}`,
    run.status === 'complete' && isEarly && !run.until_decided ? `Only ${progress} have a result.` : null,
    run.until_decided
      ? `The run could stop once decided, and used ${progress}. Its score intervals and verdicts allow for that; the other metrics do not, and a difference that stops a run early tends to be overstated.`
      : null,
    run.estimated_usd > 0
      ? `${formatUsd(run.estimated_usd)} of the spend is estimated: calls whose usage never arrived count at their worst case.`
      : null,
  ];
}

function cellWarnings(
  { groups, judge, suspect_keys: suspects }: Findings,
  cells: GroupCells[],
): (string | null)[] {
  const voided = groups.filter((group) => group.cells.void > 0);
  const cutOff = cells
    .flatMap((group) => group.cells)
    .filter((row) => row.outcome !== 'halted' && (row.truncated_replies ?? 0) > 0);
  const unscored = groups.reduce((total, group) => total + group.cells.unscored, 0);

  return [
    voided.length > 0
      ? `Void cells are left out: ${shortListOf(voided.map((group) => `${group.cells.void} of ${group.name}`))}.`
      : null,
    unscored > 0 ? `Answers with no score yet are left out: ${unscored}.` : null,
    judge && judge.pending > 0
      ? `The judge has yet to grade ${counted(judge.pending, 'answer')}. "assay regrade --rejudge --pending" asks it again.`
      : null,
    cutOff.length > 0
      ? `A reply was cut off at the output limit in ${counted(cutOff.length, 'cell')}. Raise "maxOutputTokens" if that is not the agent's fault.`
      : null,
    suspects.length > 0
      ? `Check the key of ${shortListOf(suspects.map(({ item }) => item))}: every group fails in the same way.`
      : null,
  ];
}

function saturationWarning({ run, groups }: Findings): string | null {
  const means = known(groups.map(({ metrics }) => metrics.score?.mean));
  if (means.length === 0) return null;

  if (means.every((mean) => mean >= 1 - SATURATION)) {
    const hasEnough = groups.some(({ metrics }) => (metrics.score?.n ?? 0) >= ITEMS_FOR_SATURATION);
    if (run.status !== 'complete' && !hasEnough) return null;

    return 'The set is saturated: every group scores 0.95 or more, so it cannot show a gain. Add harder items.';
  }
  if (means.some((mean) => mean > SATURATION)) return null;

  const advice = groups.every(({ model }) => model === OFFLINE_MODEL)
    ? `That is no sign of a wrong key: "${OFFLINE_MODEL}" only looks things up, and cannot reason or write code.`
    : 'Check the keys and the set-up.';
  return `The set is saturated at the bottom: every group scores 0.05 or less. ${advice}`;
}

/** Names the items on which an agent of the kind `solution` or `nothing` shows that the grading is at fault. */
function controlWarnings({ agents }: Plan, cells: GroupCells[]): (string | null)[] {
  const rows = cells.flatMap((group) => group.cells);
  const itemsWhere = (kind: string, isAmiss: (score: number) => boolean) =>
    uniq(
      rows
        .filter((row) => agents[row.agent]?.kind === kind && row.score !== null && isAmiss(row.score))
        .map(({ id }) => id),
    );
  const unsolved = itemsWhere('solution', (score) => score < 1);
  const free = itemsWhere('nothing', (score) => score === 1);

  return [
    unsolved.length > 0
      ? `The item's own solution does not get full marks on ${shortListOf(unsolved)}.`
      : null,
    free.length > 0 ? `Doing nothing gets full marks on ${shortListOf(free)}.` : null,
  ];
}

function tokenWarnings(cells: GroupCells[]): (string | null)[] {
  const mixed = cells.filter((group) => tokenSources(group).length > 1).map(({ name }) => name);
  const sources = [...new Set(known(cells.map((group) => tokenSources(group)[0])))];

  return [
    mixed.length > 0
      ? `The tokens of ${shortListOf(mixed)} come from several sources; only the commonest is counted.`
      : null,
    sources.length > 1
      ? `Tokens come from ${listOf(sources)}. Groups with different sources are not compared on tokens.`
      : null,
  ];
}

/** Warns of headline comparisons that have too few items, are within the noise, or depend on cells left out. */
export function comparisonWarnings(comparisons: Comparison[], groups: GroupReport[]): string[] {
  const spreadOf = (name: string) => groups.find((group) => group.name === name)?.repetition_spread ?? 0;

  return comparisons
    .filter(({ headline }) => headline)
    .flatMap(({ a, b, n, diff, detectable, verdict, sensitivity }) => {
      const spread = Math.max(spreadOf(a), spreadOf(b));

      return known([
        detectable === null
          ? `${a} and ${b} share ${counted(n, 'item')}: too few for any result to be significant.`
          : null,
        Math.abs(diff) < spread - 1e-9 && verdict !== 'equivalent'
          ? `${a} and ${b} differ by ${Math.abs(diff).toFixed(3)}, less than the spread between repetitions of one arm (${spread.toFixed(3)}).`
          : null,
        sensitivity && !sensitivity.survives
          ? `The verdict on ${a} against ${b} depends on ${counted(sensitivity.left_out, 'cell')} left out: it is ${sensitivity.best} at best and ${sensitivity.worst} at worst.`
          : null,
      ]);
    });
}

/** Warnings about the results themselves, as opposed to the set-up that produced them. */
export function resultWarnings(plan: Plan, findings: Findings, cells: GroupCells[]): string[] {
  const { run, groups, comparisons } = findings;

  return known([
    ...progressWarnings(findings),
    ...cellWarnings(findings, cells),
    ...comparisonWarnings(comparisons, groups),
    ...controlWarnings(plan, cells),
    saturationWarning(findings),
    run.reps === 1
      ? 'There is a single repetition, so nothing shows how much an arm varies from run to run.'
      : null,
    ...tokenWarnings(cells),
  ]);
}
