import { InputError } from '../../base/input-error.js';
import { formatUsd, sumUsd, toUsd } from '../../domain/money.js';
import type { Plan } from '../../domain/plan.js';
import type { RunOptions } from '../../domain/run-options.js';
import { checkGatesCanTrip } from '../../results/analysis/gates.js';
import { sourceOf } from '../../sources/table.js';
import type { Project } from '../../storage/project/project.js';
import { DEFAULT_CAP_USD, requestedCap, setCap } from '../../storage/runs/cap.js';
import { markInUse } from '../../storage/runs/in-use.js';
import { checkRunId, RunStore } from '../../storage/runs/run-store.js';
import { listRuns } from '../../storage/runs/runs.js';
import { ensureStateDir } from '../../storage/runs/state-dir.js';
import { isUnfinished } from '../../storage/runs/totals.js';
import { capReach, describeReach, type CapReach } from './cost/cap-reach.js';
import { projectIngest, type IngestProjection } from './cost/ingest-projection.js';
import { projectCost, type Projection } from './cost/projection.js';
import { planDifferences } from './differences.js';
import { planRun } from './planner.js';

/** A run that has passed every check. Unless it is a resume, it is not stored yet. */
export interface Preflight {
  run: RunStore;
  plan: Plan;
  isResume: boolean;
  capUsd: number;
  /** The projected cost of answering, judging and baselines, without ingest. */
  projection: Projection;
  ingest: IngestProjection;
  /** Null when cells are free. */
  reach: CapReach | null;
}

async function refuseChanged(run: RunStore, fresh: Plan): Promise<void> {
  const differences = planDifferences(await run.plan(), fresh);
  if (differences.length === 0) return;

  const fix = (await isUnfinished(run))
    ? `Give another --run-id, or finish it as it was planned with "assay resume ${run.id}".`
    : 'That run is complete. Give another --run-id.';
  throw new InputError(
    [
      `Run ${run.id} cannot be resumed with this plan, which differs from its own:`,
      ...differences.map((difference) => `  ${difference}`),
      fix,
    ].join('\n'),
  );
}

async function runToResume(project: Project, plan: Plan, options: RunOptions): Promise<RunStore | null> {
  if (options.runId !== undefined) {
    const run = new RunStore(project, options.runId);
    if (!(await run.findPlan())) return null;

    await refuseChanged(run, plan);
    return run;
  }

  for (const run of (await listRuns(project)).reverse()) {
    if (planDifferences(await run.plan(), plan).length === 0) return (await isUnfinished(run)) ? run : null;
  }
  return null;
}

function refuseOverCap({ plan, projection, ingest, capUsd, reach }: Preflight, options: RunOptions): void {
  const { mustFitCap } = sourceOf(plan).traits;
  const knownUsd = sumUsd([projection.usd ?? 0, ingest.usd ?? 0]);
  if (knownUsd <= capUsd || (options.allowPartial && !mustFitCap)) return;

  const otherwise = mustFitCap
    ? ''
    : ', narrow it with --limit or --reps, or give --allow-partial to run what the cap buys';
  const basis = projection.usd ? projection.basis : 'earlier ingests';
  const capBuys = reach && !mustFitCap ? `\n${describeReach(plan, reach)}` : '';
  throw new InputError(
    `This run is projected to cost ${formatUsd(knownUsd)} (from ${basis}), over its cap of ${formatUsd(capUsd)}. Raise the cap with --budget${otherwise}.${capBuys}`,
  );
}

/** Plans a run, finds the run that it resumes if there is one, and decides its cap. */
export async function preflight(
  project: Project,
  options: RunOptions,
  onNote?: (message: string) => void,
): Promise<Preflight> {
  if (options.runId !== undefined) checkRunId(options.runId);
  const requested = requestedCap(options.budget, process.env);

  const { plan: fresh, sourceCapUsd } = await planRun(project, options, onNote);
  checkGatesCanTrip(fresh, options);

  const resumed = await runToResume(project, fresh, options);
  const run = resumed ?? new RunStore(project, fresh.id);
  const plan = resumed ? await resumed.plan() : fresh;

  await markInUse(project.stateDir, `runs/${run.id}`);
  await run.ledger.refresh();
  const storedCap = run.ledger.cap === null ? undefined : toUsd(run.ledger.cap);
  const capUsd =
    requested ?? storedCap ?? sourceCapUsd ?? project.config.defaults.budgetUsd ?? DEFAULT_CAP_USD;

  const projection = await projectCost(project, plan);
  const ingest = await projectIngest(project, plan);
  const reach = capReach(plan, projection.usd, capUsd - (ingest.usd ?? 0));

  const result = { run, plan, isResume: resumed !== null, capUsd, projection, ingest, reach };
  if (!resumed) refuseOverCap(result, options);
  return result;
}

/** Stores the cap and then the plan, so that no run exists without a cap, and gives the stored plan. */
export async function commitRun({ run, plan, capUsd }: Preflight): Promise<Plan> {
  await ensureStateDir(run.storage.stateDir);
  await setCap(run, capUsd);
  if (await run.createPlan(plan)) return plan;

  // Another command stored this run first.
  await refuseChanged(run, plan);
  return run.plan();
}
