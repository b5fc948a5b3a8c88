import { join } from 'node:path';
import { uniq } from 'es-toolkit';
import { contentKey } from '../../base/hash.js';
import { sumUsd } from '../../domain/money.js';
import { sourceOf } from '../../sources/table.js';
import type { RunData, RunStore } from '../../storage/runs/run-store.js';
import { writeIfChanged } from '../../storage/store/drafts.js';
import { groupCells } from '../analysis/cells.js';
import { canaryOf, summarise, tasksOf, type Canary, type CanaryTask } from './canary.js';
import { logCost, logTraceEvent } from './logs.js';

const listed = (values: string[]) => uniq(values).join(', ');

function fileNameOf({ arm, agent, model }: Canary, groups: number): string {
  return groups === 1
    ? 'canary.json'
    : `canary.${[arm, agent, model].map(encodeURIComponent).join('~')}.json`;
}

async function logRun(
  stateDir: string,
  { plan, state, spend }: RunData,
  canaries: Canary[],
  tasks: CanaryTask[],
): Promise<void> {
  const summary = summarise(tasks);
  const scored = summary.passed + summary.warned + summary.failed;
  const totals = { tier: plan.source.name, total_cost_usd: sumUsd(spend.map(({ costUsd }) => costUsd)) };

  await logTraceEvent(stateDir, {
    event: 'benchmark_result',
    ts: state.at,
    run_id: plan.id,
    benchmark_version: contentKey(plan.items),
    harness_version: listed(canaries.map((canary) => canary.harness_version)),
    model_version: listed(canaries.map(({ model }) => model)),
    data: { ...totals, status: state.status, summary, groups: canaries },
  });
  await logCost(stateDir, {
    run_id: plan.id,
    date: state.at,
    ...totals,
    pass_rate: scored === 0 ? null : summary.passed / scored,
    avg_score: summary.average_score,
  });
}

/** Writes `canary.json` and the two logs for a run of a tier. Doing it again replaces what it wrote. */
export async function writeCanaryOutputs(run: RunStore, data: RunData): Promise<void> {
  if (!sourceOf(data.plan).traits.writesCanary) return;

  const groups = groupCells(data.plan, data.rows);
  const canaries = groups.map((group) => canaryOf(data, group));
  for (const canary of canaries) {
    await writeIfChanged(
      join(run.folder, fileNameOf(canary, canaries.length)),
      `${JSON.stringify(canary, null, 2)}\n`,
    );
  }

  const tasks = groups.flatMap((group) => tasksOf(data, group));
  await logRun(run.storage.stateDir, data, canaries, tasks);
}
