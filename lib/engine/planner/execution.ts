import { InputError } from '../../base/input-error.js';
import { blocksOf } from '../../domain/blocks.js';
import { cellPrefixOf } from '../../domain/cell-id.js';
import type { RunExecution } from '../../domain/matrix.js';
import { toNano } from '../../domain/money.js';
import { classOf } from '../../domain/outcome.js';
import { plannedCells, type Plan } from '../../domain/plan.js';
import { runOptionsSchema, type RunOptions } from '../../domain/run-options.js';
import { sourceOf } from '../../sources/table.js';
import type { Project } from '../../storage/project/project.js';
import type { RunStore } from '../../storage/runs/run-store.js';
import { byPrefix } from '../../storage/runs/runs.js';
import { isPending } from '../../storage/runs/totals.js';
import { runningViewer, usualViewerPort, viewerAt } from '../../storage/runs/viewer-file.js';
import { projectCost, type Projection } from './cost/projection.js';

export const DEFAULT_CONCURRENCY = 4;
/** A cell adds at most nine events to the matrix's history, so one page stays far below Temporal's limits. */
const PAGE_CELLS = 500;

/** How the matrix is to run a stored plan. */
export async function executionOf(
  project: Project,
  plan: Plan,
  options: RunOptions,
  known?: Projection,
): Promise<RunExecution> {
  if (sourceOf(plan).traits.answeredElsewhere) {
    throw new InputError(
      `Run ${plan.id} was graded from a file, so there is nothing to run. "assay regrade" grades it again.`,
    );
  }

  const { usd } = known ?? (await projectCost(project, plan));
  const planned = runOptionsSchema.safeParse(plan.options).data;

  return {
    run: plan.id,
    repo: project.root,
    store: project.store.location,
    planned: plan.createdAt,
    concurrency:
      options.concurrency ??
      planned?.concurrency ??
      project.config.defaults.concurrency ??
      DEFAULT_CONCURRENCY,
    cellCost: usd === null || plan.noEffect ? null : toNano(usd / plannedCells(plan)),
    untilDecided: plan.untilDecided,
    viewer: (await runningViewer(project.stateDir)) ?? viewerAt(usualViewerPort(project.stateDir)),
    maxCells: plannedCells(plan) > (options.maxCells ?? Infinity) ? options.maxCells : undefined,
  };
}

/** The one cell of a run whose id begins with `prefix`. */
export function findCell(plan: Plan, prefix: string): string {
  const hint = `An id is item~arm~agent~model~rep, such as ${blocksOf(plan).next().value?.[0] ?? ''}.`;
  return byPrefix(cellPrefixOf(prefix), [...blocksOf(plan)].flat(), 'cell', hint);
}

export interface Page {
  blocks: string[][];
  /** The block that the next page starts at; null after the last. */
  next: number | null;
}

/** The next page of cells that have work to do, grouped by block. It serves new runs and resumes alike. */
export async function pageOf(run: RunStore, retry: RunExecution['retry'], first: number): Promise<Page> {
  await run.rows.refresh();

  const isWanted = (cell: string): boolean => {
    const row = run.rows.current.get(cell);
    if (retry === undefined) return isPending(row);
    return retry === 'failed'
      ? row !== undefined && classOf(row.outcome) !== 'answered'
      : retry.includes(cell);
  };

  const blocks: string[][] = [];
  let cells = 0;
  let next = first;

  for (const block of blocksOf(await run.plan(), first)) {
    if (cells >= PAGE_CELLS) return { blocks, next };
    const wanted = block.filter(isWanted);
    if (wanted.length > 0) blocks.push(wanted);
    cells += wanted.length;
    next++;
  }
  return { blocks, next: null };
}
