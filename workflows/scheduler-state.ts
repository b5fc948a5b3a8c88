import type { CellSummary, Progress, RunEnding, RunTotals } from '../lib/domain/matrix.js';
import { toUsd } from '../lib/domain/money.js';
import type { Outcome } from '../lib/domain/outcome.js';

const FAULTS_IN_A_ROW = 3;
const STAGGER_MS = 1000;

/** The outcomes that stop a run after `FAULTS_IN_A_ROW` consecutive cells, each with its wording for the message. */
const STOPPING_FAULTS: Partial<Record<Outcome, string>> = {
  api_error: 'met a fault of the provider',
  host_stalled: 'found the host starved or asleep',
};

/** What a matrix carries over when it continues as new. */
export interface CarriedState {
  /** The run totals. Stored workflow histories fix this field's name. */
  standing: RunTotals | null;
  paused: { by: 'user' | 'quota'; reason: string } | null;
  /** How many cells may run at a time. It drops under rate limits or low memory, and then grows back. */
  limit: number;
  /** How many more cells must end before the limit may change again. */
  settling: number;
  streak: { outcome: Outcome; length: number } | null;
  started: { at: number; cells: number };
}

/** The scheduler's state, and how each finished cell changes it. It has no side effects: the workflow acts on it. */
export class SchedulerState {
  /** Once set, no more cells are admitted. */
  ending: RunEnding | null = null;
  readonly running = new Set<string>();
  /** Cells that were refused by an exhausted quota, to run first after a resume. */
  readonly deferred: string[] = [];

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
  }

  observe(totals: RunTotals): void {
    if (totals.version >= (this.state.standing?.version ?? 0)) this.state.standing = totals;
  }

  record(summary: CellSummary, concurrency: number): void {
    this.observe(summary.standing);
    this.state.started.cells++;
    this.adapt(summary.strained, concurrency);

    if (summary.stop === 'quota') {
      this.state.paused = { by: 'quota', reason: summary.error ?? "The provider's quota is exhausted." };
      this.deferred.push(summary.cell);
    } else if (summary.stop === 'auth') {
      this.end('stopped', summary.error);
    } else if (summary.outcome === 'halted') {
      this.end('halted', summary.error);
    } else {
      this.countFaults(summary);
    }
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
    const hasRunningCells = this.running.size > 0;
    const secondsEach = started.cells > 0 ? (now - started.at) / 1000 / started.cells : null;

    return {
      run: this.run,
      status: standing ? (paused === null ? 'running' : 'paused') : 'planning',
      reason: this.ending?.reason ?? paused?.reason ?? null,
      pausedBy: paused?.by ?? null,
      ...{ planned, done: this.done, answered, failed, void: voided },
      running: this.running.size,
      concurrency: limit,
      spentUsd: toUsd(hasRunningCells ? settled : committed),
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

  private countFaults({ outcome, error }: CellSummary): void {
    const length = this.state.streak?.outcome === outcome ? this.state.streak.length + 1 : 1;
    this.state.streak = { outcome, length };

    const fault = STOPPING_FAULTS[outcome];
    if (fault && length >= FAULTS_IN_A_ROW)
      this.end('stopped', `${length} cells in a row ${fault}. The last: ${error ?? outcome}`);
  }
}
