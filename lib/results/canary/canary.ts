import { sum } from 'simple-statistics';
import { groupBy, known } from '../../base/lists.js';
import { parseCellId } from '../../domain/cell-id.js';
import { sumUsd } from '../../domain/money.js';
import { classOf } from '../../domain/outcome.js';
import { groupKey, type GroupIdentity } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import { taskKeySchema } from '../../sources/tasks/key.js';
import { worstOf, type Level } from '../../sources/tasks/rubrics/score.js';
import type { RunData } from '../../storage/runs/run-store.js';
import { isVoid, meanOrNull, type GroupCells } from '../analysis/cells.js';
import { rubricMetric, SCORE, valuesOf } from '../analysis/metrics.js';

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

const rounded = (value: number | null) => (value === null ? null : Math.round(value * 100) / 100);
const sumOf = (values: number[]) => (values.length === 0 ? null : rounded(sum(values)));

/** The agent's own failure is a FAIL. A void cell says nothing about the agent. */
function verdictOf(row: Row): Level | undefined {
  if (isVoid(row)) return undefined;
  return classOf(row.outcome) === 'failed' ? 'FAIL' : row.verdict;
}

function spendOf({ spend }: RunData, group: GroupIdentity) {
  return spend
    .map(({ cell, costUsd }) => ({ ...parseCellId(cell), costUsd }))
    .filter((line) => groupKey(line) === groupKey(group));
}

/** A group's tasks, with scores computed as in the report. The scores are not yet rounded. */
export function tasksOf(data: RunData, group: GroupCells): CanaryTask[] {
  const weighted = rubricMetric(data.rows);
  const scores = valuesOf(group, SCORE);
  const weightedScores = weighted && valuesOf(group, weighted);
  const spendByItem = groupBy(spendOf(data, group), ({ item }) => item);

  return data.plan.items.map(({ id, key }) => {
    const { spec, preset } = taskKeySchema.parse(key);
    const rows = group.byItem.get(id) ?? [];
    const verdicts = known(rows.map(verdictOf));
    const costs = (spendByItem.get(id) ?? []).map(({ costUsd }) => costUsd);
    const isCostKnown = costs.length > 0 || rows.some((row) => row.cost_usd !== null);

    return {
      spec,
      name: id,
      verdict: verdicts.length === 0 ? null : worstOf(verdicts),
      score: scores.get(id) ?? null,
      weighted_score: weightedScores?.get(id) ?? null,
      duration_seconds: sumOf(known(rows.map((row) => row.wall_s))),
      cost_usd: isCostKnown ? sumUsd(costs) : null,
      rubric_preset: preset?.name ?? null,
    };
  });
}

export function summarise(tasks: CanaryTask[]) {
  const count = (wanted: Level | null) => tasks.filter(({ verdict }) => verdict === wanted).length;

  return {
    passed: count('PASS'),
    warned: count('WARN'),
    failed: count('FAIL'),
    unscored: count(null),
    average_score: rounded(meanOrNull(tasks.map((task) => task.weighted_score ?? task.score))),
  };
}

function harnessVersionOf({ source, arms }: Plan, arm: string): string {
  const { label } = source.details;
  if (typeof label !== 'string') return arms[arm]?.setupHash ?? arm;
  return Object.keys(arms).length > 1 ? `${label}/${arm}` : label;
}

/** One group's results, in the shape that MeowKit's tools read. */
export function canaryOf(data: RunData, group: GroupCells) {
  const { plan, state, capUsd } = data;
  const tasks = tasksOf(data, group);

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
    total_cost_usd: sumUsd(spendOf(data, group).map(({ costUsd }) => costUsd)),
    total_duration_seconds: sumOf(known(tasks.map((task) => task.duration_seconds))),
    tasks: tasks.map((task) => ({
      ...task,
      score: rounded(task.score),
      weighted_score: rounded(task.weighted_score),
    })),
    summary: summarise(tasks),
  };
}
export type Canary = ReturnType<typeof canaryOf>;
