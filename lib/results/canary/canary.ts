import { mean, sum } from 'simple-statistics';
import { known } from '../../base/lists.js';
import { parseCellId } from '../../domain/cell-id.js';
import type { Item } from '../../domain/item.js';
import { sumUsd } from '../../domain/money.js';
import { classOf } from '../../domain/outcome.js';
import { groupKey } from '../../domain/pairs.js';
import type { Group, Plan } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import { taskKeySchema } from '../../sources/tasks/key.js';
import { worstOf, type Level } from '../../sources/tasks/rubrics/score.js';
import type { RunData } from '../../storage/runs/run-store.js';

export interface CanaryTask {
  spec: string;
  name: string;
  /** Null for a task that was void, unscored or never reached. */
  verdict: Level | null;
  score: number | null;
  weighted_score: number | null;
  duration_seconds: number | null;
  cost_usd: number | null;
  rubric_preset: string | null;
}

const rounded = (value: number) => Math.round(value * 100) / 100;
const sumOf = (values: number[]) => (values.length === 0 ? null : rounded(sum(values)));
const meanOf = (values: number[]) => (values.length === 0 ? null : rounded(mean(values)));

/** The agent's own failure is a FAIL that scores 0. A void cell says nothing about the agent. */
function resultOf(row: Row, isJudged: boolean) {
  if (classOf(row.outcome) === 'void') return null;
  if (classOf(row.outcome) === 'failed') {
    return { verdict: 'FAIL' as const, score: 0, weighted: isJudged ? 0 : undefined };
  }
  return { verdict: row.verdict, score: row.score, weighted: row.metrics.weighted_score };
}

function taskOf(item: Item, rows: Row[], costs: number[]): CanaryTask {
  const { spec, preset } = taskKeySchema.parse(item.key);
  const isJudged = rows.some(({ metrics }) => metrics.weighted_score !== undefined);
  const results = known(rows.map((row) => resultOf(row, isJudged)));
  const verdicts = known(results.map(({ verdict }) => verdict));
  const isCostKnown = costs.length > 0 || rows.some((row) => row.cost_usd !== null);

  return {
    spec,
    name: item.id,
    verdict: verdicts.length === 0 ? null : worstOf(verdicts),
    score: meanOf(known(results.map(({ score }) => score))),
    weighted_score: meanOf(known(results.map(({ weighted }) => weighted))),
    duration_seconds: sumOf(known(rows.map((row) => row.wall_s))),
    cost_usd: isCostKnown ? sumUsd(costs) : null,
    rubric_preset: preset?.name ?? null,
  };
}

export function summarise(tasks: CanaryTask[]) {
  const count = (wanted: Level | null) => tasks.filter(({ verdict }) => verdict === wanted).length;

  return {
    passed: count('PASS'),
    warned: count('WARN'),
    failed: count('FAIL'),
    unscored: count(null),
    average_score: meanOf(known(tasks.map((task) => task.weighted_score ?? task.score))),
  };
}

function harnessVersionOf({ source, arms }: Plan, arm: string): string {
  const { label } = source.details;
  if (typeof label !== 'string') return arms[arm]?.setupHash ?? arm;
  return Object.keys(arms).length > 1 ? `${label}/${arm}` : label;
}

/** One group's results, in the shape that MeowKit's tools read. */
export function canaryOf({ plan, state, rows, spend, capUsd }: RunData, group: Group) {
  const ownRows = rows.filter((row) => groupKey(row) === groupKey(group));
  const ownSpend = spend
    .map(({ cell, costUsd }) => ({ ...parseCellId(cell), costUsd }))
    .filter((line) => groupKey(line) === groupKey(group));

  const tasks = plan.items.map((item) => {
    const costs = ownSpend.filter((line) => line.item === item.id).map(({ costUsd }) => costUsd);
    return taskOf(
      item,
      ownRows.filter(({ id }) => id === item.id),
      costs,
    );
  });

  return {
    schema_version: 1,
    run_id: plan.id,
    tier: plan.source.name,
    started: plan.createdAt,
    ended: state.at,
    harness_version: harnessVersionOf(plan, group.arm),
    arm: group.arm,
    agent: group.agent,
    model: group.model,
    status: state.status,
    cost_cap_usd: capUsd,
    total_cost_usd: sumUsd(ownSpend.map(({ costUsd }) => costUsd)),
    total_duration_seconds: sumOf(known(tasks.map((task) => task.duration_seconds))),
    tasks,
    summary: summarise(tasks),
  };
}
export type Canary = ReturnType<typeof canaryOf>;
