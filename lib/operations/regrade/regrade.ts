import pLimit from 'p-limit';
import { canonicalJson } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import { displayPath } from '../../base/text-file.js';
import type { Plan } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import { writeOutputs } from '../../engine/cell/finish.js';
import { openRun } from '../../engine/cell/open-run.js';
import { DEFAULT_CONCURRENCY } from '../../engine/planner/execution.js';
import type { HeldBack, ReloadedKeys } from '../../sources/source.js';
import { graderFor, sourceOf } from '../../sources/table.js';
import type { Project } from '../../storage/project/project.js';
import type { RunStore } from '../../storage/runs/run-store.js';
import { withCurrentBehaviours } from './behaviours.js';
import { RowRegrader, type RevisionOptions } from './row-regrader.js';
import { chooseJudge, ensureCap } from './spending.js';

export interface RegradeOptions extends RevisionOptions {
  /** The set, when its file has moved. */
  set?: string;
  budget?: number;
  /** Call the judge through the user's CLI and subscription. */
  login?: boolean;
  signal?: AbortSignal;
}

type CellScores = Pick<Row, 'outcome' | 'score' | 'judge_score'>;

export interface Regraded {
  schema_version: 1;
  run: string;
  dry_run: boolean;
  regraded: number;
  judged: number;
  backfilled: number;
  /** The cells whose behaviours are not what they were. */
  behaviours_changed: number;
  judge_pending: number;
  /** Why the judge could not be asked, such as a key that was refused. */
  judge_fault: string | null;
  halted: boolean;
  changes: { cell: string; before: CellScores; after: CellScores }[];
  held_back: HeldBack[];
}

const differ = (a: unknown, b: unknown) => canonicalJson(a) !== canonicalJson(b);
const scoresOf = ({ outcome, score, judge_score }: Row): CellScores => ({ outcome, score, judge_score });

async function currentKeys(project: Project, plan: Plan, options: RegradeOptions): Promise<ReloadedKeys> {
  const reloaded = await sourceOf(plan).reloadKeys?.(project, plan, options);
  if (reloaded) return reloaded;

  if (options.set === undefined) return { items: plan.items, heldBack: [] };
  throw new InputError(`Run ${plan.id} is of a ${plan.source.kind}, not a question set. Leave out --set.`);
}

async function amendedPlan(project: Project, plan: Plan, options: RegradeOptions) {
  const { items, heldBack } = await currentKeys(project, plan, options);
  const judging = options.rejudge ? await chooseJudge(project, plan, options.login) : {};
  const current = await withCurrentBehaviours(project, { ...plan, items });
  const amended: Plan = { ...current.plan, ...judging };

  const hasNewJudge = plan.judge !== null && differ(plan.judge, amended.judge);
  if (hasNewJudge && options.pending) {
    throw new InputError(
      `The judge's settings have changed since run ${plan.id}, and one figure cannot pool two judges. Leave out --pending.`,
    );
  }
  return { amended, heldBack, heldBehaviours: current.heldBack, hasNewJudge };
}

/** A run's extensions and providers may be known only to the configuration that it was made with. */
function withConfigHint(error: unknown, project: Project, plan: Plan, { rejudge }: RegradeOptions): unknown {
  if (!(error instanceof InputError)) return error;

  const { id, configFile, items, source } = plan;
  const withHint = (hint: string) => new InputError(`${error.message}\n${hint}`);
  if (configFile === undefined) {
    const hasOwnCode =
      'extension' in source.details || items.some((item) => graderFor(item).runsProgram?.(item));
    return rejudge || hasOwnCode
      ? withHint(`If run ${id} was made with --config, give that here too.`)
      : error;
  }

  const file = displayPath(configFile);
  return project.configFiles.includes(configFile)
    ? error
    : withHint(`Run ${id} was made with the configuration ${file}. Try --config ${file}.`);
}

/** Grades a run's stored answers again, with the current keys. Each earlier grade stays in the row log. */
export async function regradeRun(
  project: Project,
  run: RunStore,
  options: RegradeOptions,
): Promise<Regraded> {
  const { plan, state, rows, spend } = await run.read();
  const { dryRun = false, signal = new AbortController().signal } = options;
  if (state.status === 'running' && !dryRun) {
    throw new InputError(
      `Run ${run.id} has not ended. Wait for it, or stop it with "assay cancel ${run.id}".`,
    );
  }

  const { amended, heldBack, heldBehaviours, hasNewJudge } = await amendedPlan(project, plan, options).catch(
    (error: unknown) => {
      throw withConfigHint(error, project, plan, options);
    },
  );
  if (!dryRun && (options.rejudge || options.backfill)) await ensureCap(project, run, options.budget);

  const open = await openRun(run, project.root, amended);
  const earlier = new Map(plan.items.map((item) => [item.id, item]));
  const held = new Set(heldBack.map(({ id }) => id));

  const regrader = new RowRegrader(
    { open, before: plan, earlier, held, hasNewJudge, spend, signal },
    options,
  );
  const limit = pLimit(project.config.defaults.concurrency ?? DEFAULT_CONCURRENCY);
  const revise = async (before: Row) => {
    signal.throwIfAborted();
    const after = await regrader.revise(before);
    if (!dryRun && differ(before, after)) await run.rows.add(after);
    return { before, after };
  };

  // Calls under way must settle in the ledger before a fault in another cell ends the command.
  const work = rows.map((row) => limit(revise, row));
  const allRevised = (await Promise.allSettled(work)).every(({ status }) => status === 'fulfilled');
  await open.backends.stopIdle();

  // The plan is amended last, so that after a crash an old verdict is not mistaken for one made with the new key.
  if (!dryRun && allRevised && differ(plan, amended)) await run.amendPlan(amended);
  if (!dryRun) await writeOutputs(run, project.root);

  const revised = await Promise.all(work);
  return {
    schema_version: 1,
    run: run.id,
    dry_run: dryRun,
    ...regrader.counts,
    judge_pending: revised.filter(({ after }) => after.judge_pending).length,
    judge_fault: regrader.judgeFault,
    halted: regrader.halted,
    changes: revised
      .map(({ before, after }) => ({
        cell: before.cell,
        before: scoresOf(before),
        after: scoresOf(after),
      }))
      .filter(({ before, after }) => differ(before, after)),
    held_back: [...heldBack, ...heldBehaviours],
  };
}
