import { uniq } from 'es-toolkit';
import { groupBy, known } from '../../base/lists.js';
import { everyBehaviour } from '../../domain/behaviour.js';
import { classOf } from '../../domain/outcome.js';
import type { Plan } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import {
  countedScore,
  isVoid,
  itemMeans,
  type GroupCells,
  type ItemValues,
  type ScoredCell,
} from './cells.js';

export interface Metric {
  name: string;
  /** A `share` lies from 0 to 1 and more is better. Of an `expense`, less is better. A `count` is only described. */
  kind: 'share' | 'expense' | 'count';
  /** Marks a token count. Counts from different token sources cannot be mixed. */
  isTokens?: boolean;
  valueOf: (row: Row) => number | null;
}

/** Grader metrics for which more is worse. They get no verdict, since a `share` assumes that more is better. */
const FAULT_RATES = ['incorrect', 'refusal'];

/** How much a patch changes. Less is better, other things being equal. */
const SIZES = ['files_changed', 'lines_changed', 'footprint'];

export const SCORE: Metric = { name: 'score', kind: 'share', valueOf: countedScore };

type Expense = 'total_tokens' | 'content_tokens' | 'marginal_tokens' | 'cost_usd' | 'wall_s' | 'num_turns';

function expense(name: Expense): Metric {
  const valueOf = (row: Row) => (isVoid(row) ? null : row[name]);
  return { name, kind: 'expense', isTokens: name.endsWith('_tokens'), valueOf };
}

export const TOKENS = expense('total_tokens');
export const COST = expense('cost_usd');

const BUILT_IN = [
  SCORE,
  TOKENS,
  expense('content_tokens'),
  expense('marginal_tokens'),
  COST,
  expense('wall_s'),
  expense('num_turns'),
];

const BEHAVIOUR = 'behaviour:';

/** Undefined for any other metric. */
export function behaviourIdOf(metric: string): string | undefined {
  return metric.startsWith(BEHAVIOUR) ? metric.slice(BEHAVIOUR.length) : undefined;
}

export function behaviourMetric(id: string) {
  const valueOf = (cell: ScoredCell) => {
    const holds = cell.behaviours?.[id];
    return typeof holds !== 'boolean' || isVoid(cell) ? null : Number(holds);
  };
  return { name: BEHAVIOUR + id, kind: 'share', valueOf } satisfies Metric;
}

export function behaviourMetrics(plan: Plan) {
  return uniq(everyBehaviour(plan).map(({ id }) => id)).map(behaviourMetric);
}

export function isGraderMetric(name: string): boolean {
  return behaviourIdOf(name) === undefined && !BUILT_IN.some((metric) => metric.name === name);
}

function graderMetric(name: string, rows: Row[]): Metric {
  const own = (row: Row) => (Object.hasOwn(row.metrics, name) ? (row.metrics[name] ?? null) : null);
  if (SIZES.includes(name))
    return { name, kind: 'expense', valueOf: (row) => (isVoid(row) ? null : own(row)) };

  const measured = rows.filter((row) => own(row) !== null);
  const measuredItems = new Set(measured.map(({ id }) => id));
  const isShare =
    !FAULT_RATES.includes(name) && known(measured.map(own)).every((value) => value >= 0 && value <= 1);

  const valueOf = (row: Row) => {
    if (isVoid(row)) return null;
    const countsAsZero = isShare && classOf(row.outcome) === 'failed' && measuredItems.has(row.id);
    return countsAsZero ? 0 : own(row);
  };
  return { name, kind: isShare ? 'share' : 'count', valueOf };
}

/** The metrics that every run has, then the graders' own. */
export function metricsOf(rows: Row[]): Metric[] {
  const names = new Set(rows.flatMap((row) => Object.keys(row.metrics)));
  return [...BUILT_IN, ...[...names].filter(isGraderMetric).map((name) => graderMetric(name, rows))];
}

/** A task's rubric score. Undefined when no row has one. */
export function rubricMetric(rows: Row[]): Metric | undefined {
  return metricsOf(rows).find(({ name }) => name === 'weighted_score');
}

/** The sources of a group's token counts, the commonest first. Token metrics use only the commonest. */
export function tokenSources({ cells }: GroupCells): string[] {
  const measured = cells.filter((row) => TOKENS.valueOf(row) !== null);
  const sources = [...groupBy(measured, (row) => row.token_source)];
  return sources.sort(([, a], [, b]) => b.length - a.length).map(([source]) => source);
}

export function valuesOf(group: GroupCells, metric: Metric): ItemValues {
  if (!metric.isTokens) return itemMeans(group, metric.valueOf);

  const [source] = tokenSources(group);
  return itemMeans(group, (row) => (row.token_source === source ? metric.valueOf(row) : null));
}
