import {
  ApplicationFailure,
  ChildWorkflowCancellationType,
  condition,
  executeChild,
  isCancellation,
  ParentClosePolicy,
  patched,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import { parseCellId } from '../lib/domain/cell-id.js';
import {
  affords,
  DECIDED,
  LARGE_RUN_CELLS,
  type CellRef,
  type CellSummary,
  type RunExecution,
} from '../lib/domain/matrix.js';
import { formatUsd, toUsd, type Nano } from '../lib/domain/money.js';
import { runRoute } from '../lib/domain/viewer-routes.js';
import type { cell } from './cell.js';
import { asCode, attributes, showProgress, viewerLink } from './display.js';
import { rootCause, stepsOf } from './policy.js';
import type { SchedulerState } from './scheduler-state.js';

const FOLLOW_EVERY_MS = 5000;
const MS_FOR_EACH_EVENT = 10;
/** Half of what Temporal allows in one history. */
const MOST_EVENTS_TO_FOLLOW = 25_000;

function startCell(ref: CellRef, { viewer }: RunExecution): Promise<CellSummary | null> {
  const { item, arm, agent, model, rep } = parseCellId(ref.cell);
  const names = { AssayRun: ref.run, AssayItem: item, AssayArm: arm, AssayAgent: agent, AssayModel: model };

  return executeChild<typeof cell>('cell', {
    workflowId: `${ref.run}/${ref.cell}`,
    taskQueue: ref.queue,
    args: [ref],
    staticSummary: asCode([item, arm, agent, model, rep].join(' · ')),
    staticDetails: viewerLink(viewer, runRoute(ref.run, 'cell', { id: ref.cell })),
    typedSearchAttributes: ref.searchable ? attributes(names) : [],
    workflowTaskTimeout: '5 seconds',
    parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
    cancellationType: ChildWorkflowCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
}

/** Starts cells as the concurrency limit and the cap allow. */
export class Dispatcher {
  private doneAtLastLook = -1;

  constructor(
    readonly execution: RunExecution,
    private readonly scheduler: SchedulerState,
  ) {}

  /** Starts each block's cells in turn, and returns when all have ended or the run must stop. */
  async runBlocks(blocks: string[][]): Promise<void> {
    const { scheduler } = this;
    const queue = [...blocks];

    while (!scheduler.ending) {
      const block = scheduler.deferred.length > 0 ? scheduler.deferred.splice(0) : queue.shift();

      if (block) await this.runBlock(block);
      else if (scheduler.running.size === 0) break;
      else await this.drain();
    }
    await this.drain();
  }

  drain(): Promise<void> {
    return condition(() => this.scheduler.running.size === 0);
  }

  /** Refreshes the displayed spend while cells run, and less often as the history grows. */
  async followSpend(): Promise<void> {
    const { scheduler, execution } = this;

    while (workflowInfo().historyLength < MOST_EVENTS_TO_FOLLOW) {
      await condition(() => scheduler.running.size > 0);
      await sleep(Math.max(FOLLOW_EVERY_MS, MS_FOR_EACH_EVENT * workflowInfo().historyLength));
      if (scheduler.running.size === 0) continue;

      scheduler.observe(await stepsOf(execution).standing(execution));
      if (scheduler.running.size > 0) showProgress(scheduler.progress(Date.now()), execution);
    }
  }

  /** Runs one cell to its end. It never throws: a fault that leaves no row ends the run. */
  async runCell(id: string, retry: boolean): Promise<CellSummary | null> {
    const { scheduler, execution } = this;
    const { run, repo, store, planned, queue, searchable } = execution;
    const large = (scheduler.state.standing?.planned ?? 0) > LARGE_RUN_CELLS;
    const waitMs = large ? scheduler.stagger() : 0;
    const capAtStart = scheduler.cap;
    scheduler.running.add(id);

    try {
      const summary = await this.summaryOf({
        run,
        repo,
        store,
        planned,
        queue,
        searchable,
        large,
        waitMs,
        cell: id,
        retry,
      });
      if (summary) this.record(summary, capAtStart);
      return summary;
    } catch (error) {
      const wasEndedByUser = isCancellation(error) || rootCause(error).name === 'TerminatedFailure';
      if (!wasEndedByUser) scheduler.end('stopped', rootCause(error).message);
      return null;
    } finally {
      scheduler.running.delete(id);
      showProgress(scheduler.progress(Date.now()), execution);
    }
  }

  private record(summary: CellSummary, capAtStart: Nano): void {
    const { scheduler, execution } = this;
    scheduler.record(summary, execution.concurrency, capAtStart);

    // `patched` keeps replay valid for a matrix of an earlier release, which went on after such cells.
    const reason = scheduler.countWaste(summary);
    if (reason !== null && patched('stop-on-waste')) scheduler.end('stopped', reason);
  }

  private async summaryOf(ref: CellRef): Promise<CellSummary | null> {
    try {
      return await startCell(ref, this.execution);
    } catch (error) {
      const cause = rootCause(error);
      const summary =
        cause instanceof ApplicationFailure ? (cause.details?.[0] as CellSummary | undefined) : undefined;
      if (summary) return summary;
      if (cause.name !== 'WorkflowExecutionAlreadyStartedError') throw error;
    }

    // The cell is already running, started by a reset or by an earlier matrix, so wait for it.
    const joined = await stepsOf(ref).joinCell(ref);
    this.scheduler.observe(joined.standing);
    return joined.isPending ? this.summaryOf(ref) : null;
  }

  private async runBlock(block: string[]): Promise<void> {
    const { scheduler, execution } = this;
    if (!(await this.admit(block.length))) return;

    for (const id of block) {
      await this.awaitFreeSlot();
      if (scheduler.ending) return;
      if (!scheduler.running.has(id)) void this.runCell(id, execution.retry !== undefined);
    }
  }

  private awaitFreeSlot(): Promise<void> {
    const { scheduler } = this;
    return condition(
      () =>
        scheduler.ending !== null ||
        (scheduler.state.paused === null && scheduler.running.size < scheduler.state.limit),
    );
  }

  /** Waits until the money left covers the cells in flight and `cells` more, so that the cap buys whole blocks. */
  private async admit(cells: number): Promise<boolean> {
    const { scheduler } = this;
    await this.awaitFreeSlot();
    await this.checkLimits(cells);

    while (!scheduler.ending && !this.isAffordable(cells)) {
      const { size } = scheduler.running;
      const { cap } = scheduler;

      if (size > 0) await condition(() => scheduler.running.size < size || scheduler.cap !== cap);
      else await this.haltUnlessAffordable(cells);
    }
    return !scheduler.ending;
  }

  private async checkLimits(cells: number): Promise<void> {
    const { scheduler, execution } = this;
    const { maxCells = Infinity, untilDecided, retry } = execution;
    if (scheduler.ending || retry !== undefined) return;

    if (scheduler.done + scheduler.running.size + cells > maxCells) {
      scheduler.end('halted', `Another block would pass --max-cells ${maxCells}.`);
    } else if (untilDecided && scheduler.done !== this.doneAtLastLook) {
      this.doneAtLastLook = scheduler.done;
      if (await stepsOf(execution).decided(execution)) scheduler.end(DECIDED.status, DECIDED.reason);
    }
  }

  private cellCost(): number | null {
    return this.scheduler.state.standing?.cellCost ?? this.execution.cellCost;
  }

  /** When a cell's cost is unknown, one block runs alone to measure it. */
  private isAffordable(cells: number): boolean {
    const { running, state } = this.scheduler;
    const cellCost = this.cellCost();
    if (cellCost === null || !state.standing) return running.size === 0;
    return affords(state.standing, cellCost, running.size + cells);
  }

  private async haltUnlessAffordable(cells: number): Promise<void> {
    const fresh = await stepsOf(this.execution).standing(this.execution);
    this.scheduler.observe(fresh);
    if (this.isAffordable(cells) || this.scheduler.running.size > 0) return;

    const left = formatUsd(toUsd(Math.max(0, fresh.cap - fresh.committed)));
    const needed = formatUsd(toUsd(cells * (this.cellCost() ?? 0) + fresh.largestReservation));
    this.scheduler.end('halted', `${left} is left under the cap, and another block could need ${needed}.`);
  }
}
