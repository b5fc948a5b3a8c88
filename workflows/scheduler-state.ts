import { parseCellId } from '../lib/domain/cell-id.js';
import type { CellSummary, Progress, RunEnding, RunLimits, RunTotals } from '../lib/domain/matrix.js';
import { toUsd, type Nano } from '../lib/domain/money.js';
import { classOf, type Outcome } from '../lib/domain/outcome.js';
import { moneyOf } from '../lib/domain/progress.js';

const FAULTS_IN_A_ROW = 3;
const WASTED_IN_A_GROUP = 5;
const STAGGER_MS = 1000;

type Fault = Outcome | 'judge_failed';

/** The faults that stop a run after `FAULTS_IN_A_ROW` consecutive cells, each with its wording for the message. */
const STOPPING_FAULTS: Partial<Record<Fault, string>> = {
  judge_failed: "have no score, because the judge's provider kept failing",
  api_error: 'met a fault of the provider',
  host_stalled: 'found the host starved or asleep',
};

/** Cells that are paid for and then void. When they go on, the cause is the agent's set-up or version. */
const WASTEFUL: Outcome[] = ['tool_escape', 'tools_missing', 'sandbox_escape'];

/** What a matrix carries over when it continues as new. */
export interface CarriedState {
  /** The run totals. Stored workflow histories fix this field's name. */
  standing: RunTotals | null;
  paused: { by: 'user' | 'quota'; reason: string } | null;
  /** How many cells may run at a time. It drops under rate limits or low memory, and then grows back. */
  limit: number;
  /** How many more cells must end before the limit may change again. */
  settling: number;
  streak: { outcome: Fault; length: number } | null;
  /** How many of each group's latest cells were `WASTEFUL`. */
  wasted?: Record<string, number>;
  started: { at: number; cells: number };
}

/** The scheduler's state, and how each finished cell changes it. It has no side effects: the workflow acts on it. */
export class SchedulerState {
  /** Once set, no more cells are admitted. */
  ending: RunEnding | null = null;
  readonly running = new Set<string>();
  /** Cells that were refused by an exhausted quota, to run first after a resume. */
  readonly deferred: string[] = [];
  /** The lowest cap that halted a cell or the run. */
  private haltingCap = Infinity;
  private isMaxCellsChanged = false;

  constructor(
    readonly run: string,
    readonly state: CarriedState,
  ) {}

  static fresh(now: number): CarriedState {
    return {
      standing: null,
      paused: null,
      limit: 0,
      settling: 0,
      streak: null,
      started: { at: now, cells: 0 },
    };
  }

  get done(): number {
    const { answered = 0, failed = 0, void: voided = 0 } = this.state.standing ?? {};
    return answered + failed + voided;
  }

  get cap(): Nano {
    return this.state.standing?.cap ?? 0;
  }

  /** Whether the run was halted by a limit that has been raised since. */
  get isHaltOutdated(): boolean {
    return this.ending?.status === 'halted' && (this.cap > this.haltingCap || this.isMaxCellsChanged);
  }

  /**
   * The next cell's start delay in milliseconds. The first cells are spread out, because cells that start together stay
   * in lockstep and compete for the processor at every step.
   */
  stagger(): number {
    const { started, limit } = this.state;
    return started.cells === 0 ? Math.round((STAGGER_MS * this.running.size) / limit) : 0;
  }

  end(status: RunEnding['status'], reason: string | null): void {
    this.ending ??= { status, reason };
    if (status === 'halted') this.haltingCap = Math.min(this.haltingCap, this.cap);
  }

  changeLimits({ concurrency, maxCells }: RunLimits): void {
    if (concurrency !== undefined) Object.assign(this.state, { limit: concurrency, settling: 0 });
    if (maxCells !== undefined && this.ending) this.isMaxCellsChanged = true;
  }

  observe(totals: RunTotals): void {
    if (totals.version >= (this.state.standing?.version ?? 0)) this.state.standing = totals;
  }

  record(summary: CellSummary, concurrency: number, capAtStart = this.cap): void {
    this.observe(summary.standing);
    this.state.started.cells++;
    this.adapt(summary.strained, concurrency);

    if (summary.stop === 'quota') {
      this.state.paused = { by: 'quota', reason: summary.error ?? "The provider's quota is exhausted." };
      this.deferred.push(summary.cell);
    } else if (summary.stop === 'auth' || summary.stop === 'changed') {
      this.end('stopped', summary.error);
    } else if (summary.outcome === 'halted') {
      this.end('halted', summary.error);
      this.haltingCap = Math.min(this.haltingCap, capAtStart);
    } else {
      this.countFaults(summary);
    }
  }

  /**
   * Counts a recorded cell, and gives a reason to stop if cells keep being paid for and void. Each group is counted
   * apart too, since the other groups' cells would break the streak of one that is at fault.
   */
  countWaste({ cell, outcome, error }: CellSummary): string | null {
    const { arm, agent, model } = parseCellId(cell);
    const group = [arm, agent, model].join(' · ');
    const wasted = (this.state.wasted ??= {});

    if (!WASTEFUL.includes(outcome)) {
      if (classOf(outcome) !== 'void') wasted[group] = 0;
      return null;
    }

    const inGroup = (wasted[group] = (wasted[group] ?? 0) + 1);
    // A run of escapes from the sandbox may be the model's own doing, so only a longer one stops the run.
    const inRow =
      outcome !== 'sandbox_escape' && this.state.streak?.outcome === outcome ? this.state.streak.length : 0;
    const last = `were paid for and void. The last is ${outcome}: ${error ?? ''}`;

    if (inRow >= FAULTS_IN_A_ROW) return `${inRow} cells in a row ${last}`;
    return inGroup >= WASTED_IN_A_GROUP ? `${inGroup} cells in a row of ${group} ${last}` : null;
  }

  progress(now: number): Progress {
    const { standing, paused, limit, started } = this.state;
    const {
      planned = 0,
      answered = 0,
      failed = 0,
      void: voided = 0,
      committed = 0,
      settled = 0,
      cap = 0,
    } = standing ?? {};
    const secondsEach = started.cells > 0 ? (now - started.at) / 1000 / started.cells : null;

    return {
      run: this.run,
      status: standing ? (paused === null ? 'running' : 'paused') : 'planning',
      reason: this.ending?.reason ?? paused?.reason ?? null,
      pausedBy: paused?.by ?? null,
      planned,
      done: this.done,
      answered,
      failed,
      void: voided,
      running: this.running.size,
      concurrency: limit,
      ...moneyOf({ committed, settled }, this.running.size > 0),
      capUsd: toUsd(cap),
      secondsLeft: secondsEach === null ? null : Math.round(secondsEach * (planned - this.done)),
    };
  }

  /**
   * Halves the limit after a strained cell, and otherwise adds one, up to `concurrency`. After a change, the limit
   * stays until as many cells have ended as the old limit allowed at a time.
   */
  private adapt(isStrained: boolean, concurrency: number): void {
    const { state } = this;
    state.settling = Math.max(0, state.settling - 1);
    if (state.settling > 0) return;

    const limit = isStrained ? Math.ceil(state.limit / 2) : Math.min(state.limit + 1, concurrency);
    if (limit !== state.limit) state.settling = state.limit;
    state.limit = limit;
  }

  private countFaults({ error, ...summary }: CellSummary): void {
    const outcome = summary.judgeFailed ? 'judge_failed' : summary.outcome;
    const length = this.state.streak?.outcome === outcome ? this.state.streak.length + 1 : 1;
    this.state.streak = { outcome, length };

    const fault = STOPPING_FAULTS[outcome];
    if (fault && length >= FAULTS_IN_A_ROW)
      this.end('stopped', `${length} cells in a row ${fault}. The last: ${error ?? outcome}`);
  }
}
