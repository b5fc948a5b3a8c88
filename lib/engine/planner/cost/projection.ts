import { InputError } from '../../../base/input-error.js';
import { groupBy, known } from '../../../base/lists.js';
import { sumUsd } from '../../../domain/money.js';
import { isRedoneOnResume } from '../../../domain/outcome.js';
import { groupKey } from '../../../domain/pairs.js';
import type { Plan } from '../../../domain/plan.js';
import type { Row } from '../../../domain/row.js';
import { isFree } from '../../../runtime/models/price.js';
import type { RunData, Storage } from '../../../storage/runs/run-store.js';
import { listRuns } from '../../../storage/runs/runs.js';

const RUNS_CONSULTED = 5;

export interface Projection {
  /** Null when some cell's cost cannot be estimated. */
  usd: number | null;
  basis: 'free models' | 'earlier runs' | 'task targets' | 'unknown';
}

export function isPaid(plan: Plan): boolean {
  return Object.values({ ...plan.secondaryModels, ...plan.models }).some(({ price }) => !isFree(price));
}

async function earlierRuns(storage: Storage, plan: Plan): Promise<RunData[]> {
  const groups = new Set(plan.groups.map(groupKey));
  const found: RunData[] = [];

  for (const run of (await listRuns(storage)).reverse()) {
    const { source, groups: theirs } = await run.plan();
    if (source.name !== plan.source.name || !theirs.some((group) => groups.has(groupKey(group)))) continue;

    try {
      found.push(await run.read());
      if (found.length === RUNS_CONSULTED) break;
    } catch (error) {
      // A damaged earlier run is skipped, so that it does not block this one.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return found;
}

/** The mean cost of a finished cell, by the key that `keyOf` gives its row. */
function meanCosts(runs: RunData[], keyOf: (row: Row) => string): Map<string, number> {
  const rows = runs
    .flatMap((run) => run.rows)
    .filter((row) => row.cost_usd !== null && !isRedoneOnResume(row.outcome));
  const meanOf = (some: Row[]) => sumUsd(known(some.map((row) => row.cost_usd))) / some.length;
  return new Map([...groupBy(rows, keyOf)].map(([key, some]) => [key, meanOf(some)]));
}

/** The judge's cost per cell and the baselines' cost per group, each from the latest run that paid for it. */
function overheads(runs: RunData[], plan: Plan): { cell: number; group: number } {
  const share = (purpose: string, units: (run: RunData) => number) => {
    const spent = (run: RunData) =>
      sumUsd(run.spend.flatMap((line) => (line.purpose === purpose ? [line.costUsd] : [])));
    const latest = runs.find((run) => spent(run) > 0 && units(run) > 0);
    return latest ? spent(latest) / units(latest) : 0;
  };

  return {
    cell: plan.judge ? share('judge', (run) => run.rows.length) : 0,
    group: plan.baselineReps > 0 ? share('baseline', (run) => run.plan.groups.length) : 0,
  };
}

/** What the whole plan will cost: from earlier runs of the same cells or groups, else from tasks' targets. */
export async function projectCost(storage: Storage, plan: Plan): Promise<Projection> {
  if (!isPaid(plan)) return { usd: 0, basis: 'free models' };

  const runs = await earlierRuns(storage, plan);
  const ofGroup = meanCosts(runs, groupKey);
  const ofGroupAndItem = meanCosts(runs, (row) => groupKey(row) + row.id);
  const extra = overheads(runs, plan);
  const amounts = [extra.group * plan.groups.length];
  let basis: Projection['basis'] = 'earlier runs';

  for (const group of plan.groups) {
    const price = plan.models[group.model]?.price;

    for (const item of plan.items) {
      const seen = ofGroupAndItem.get(groupKey(group) + item.id);
      const typical = item.targetCostUsd ?? ofGroup.get(groupKey(group));
      const cost = !price || isFree(price) ? 0 : (seen ?? typical);
      if (cost === undefined) return { usd: null, basis: 'unknown' };

      if (seen === undefined && cost === item.targetCostUsd) basis = 'task targets';
      amounts.push((cost + extra.cell) * plan.reps);
    }
  }

  if (runs.length > 0 || basis !== 'earlier runs') return { usd: sumUsd(amounts), basis };

  // The agents are free, so only a judge or an ingest is paid for, and no run has shown what the judge costs.
  const judgePrice = plan.judge && plan.models[plan.judge.model]?.price;
  return judgePrice && !isFree(judgePrice)
    ? { usd: null, basis: 'unknown' }
    : { usd: 0, basis: 'free models' };
}
