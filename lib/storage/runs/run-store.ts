import { join } from 'node:path';
import * as z from 'zod';
import { sha256 } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import type { Attempt } from '../../domain/attempt.js';
import { toUsd } from '../../domain/money.js';
import { planSchema, type Plan } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import { getJson, type Store } from '../store/store.js';
import { createAttempt, readAttempt } from './attempt-files.js';
import { CallReader } from './calls/reader.js';
import { CallWriter, type Places } from './calls/writer.js';
import { Ledger, type Spend } from './ledger.js';
import { RowLog } from './row-log.js';
import { ensureStateDir } from './state-dir.js';

const LONGEST_FOLDER_NAME = 200;

const stateSchema = z.object({
  schema_version: z.literal(1),
  /** `halted` is at the cap; `stopped` is by a circuit breaker or a bad key. */
  status: z.enum(['running', 'complete', 'halted', 'stopped', 'cancelled']),
  reason: z.string().nullable(),
  at: z.string(),
});
/** A run's last recorded status. Only Temporal knows whether a `running` run is still alive. */
export type RunState = z.infer<typeof stateSchema>;

/** Everything that reports are made from. */
export interface RunData {
  plan: Plan;
  state: RunState;
  rows: Row[];
  spend: Spend[];
  capUsd: number | null;
}

/** A project's store, and the local folder for views and caches. They are the same folder by default. */
export interface Storage {
  store: Store;
  stateDir: string;
  /** True on a worker with no checkout. Nobody reads its `stateDir`, so no views or reports are written there. */
  isAway?: boolean;
}

export function isRunId(id: string): boolean {
  return /^\w[\w.-]{0,99}$/.test(id);
}

export function checkRunId(id: string): void {
  if (isRunId(id)) return;
  throw new InputError(
    `The run id "${id}" cannot name a folder. Use up to 100 letters, digits, ".", "_" and "-", with a letter or digit first.`,
  );
}

/** One run's objects in a store. */
export class RunStore {
  readonly store: Store;
  readonly ledger: Ledger;
  readonly rows: RowLog;
  /** The local folder of its views and reports. */
  readonly folder: string;
  private loadedPlan: Plan | null = null;
  private readonly openings: Places = new Map();

  constructor(
    readonly storage: Storage,
    readonly id: string,
  ) {
    checkRunId(id);
    this.store = storage.store;
    this.folder = join(storage.stateDir, 'runs', id);
    this.ledger = new Ledger(this.store, this.key('ledger'));
    this.rows = new RowLog(this.store, this.key('rows'));
  }

  key(name: string): string {
    return `runs/${this.id}/${name}`;
  }

  cellKey(cell: string, name: string): string {
    const isLong = cell.length > LONGEST_FOLDER_NAME;
    const folder = isLong ? `${cell.slice(0, LONGEST_FOLDER_NAME)}-${sha256(cell).slice(0, 16)}` : cell;
    return this.key(`cells/${folder}/${name}`);
  }

  async findPlan(): Promise<Plan | null> {
    return (this.loadedPlan ??= await getJson(this.store, this.key('run.json'), planSchema));
  }

  async plan(): Promise<Plan> {
    const plan = await this.findPlan();
    if (plan) return plan;
    throw new InputError(`There is no run "${this.id}" in ${this.store.location}. "assay runs" lists them.`);
  }

  /** False when the run already has a plan. */
  async createPlan(plan: Plan): Promise<boolean> {
    await ensureStateDir(this.storage.stateDir);
    if (await this.findPlan()) return false;
    return this.store.create(this.key('run.json'), JSON.stringify(plan, null, 2));
  }

  /** Replaces the plan with one that has corrected answer keys or another judge. The old one is kept under `plans/`. */
  async amendPlan(plan: Plan): Promise<void> {
    const earlier = JSON.stringify(await this.plan(), null, 2);
    await this.store.create(this.key(`plans/${sha256(earlier).slice(0, 16)}.json`), earlier);
    await this.store.put(this.key('run.json'), JSON.stringify(plan, null, 2));
    this.loadedPlan = plan;
  }

  /** The plan with any amendment made since this process read it. */
  async latestPlan(): Promise<Plan> {
    if ((await this.store.list(this.key('plans'))).length > 0) this.loadedPlan = null;
    return this.plan();
  }

  async state(): Promise<RunState> {
    const stored = await getJson(this.store, this.key('state.json'), stateSchema);
    return (
      stored ?? { schema_version: 1, status: 'running', reason: null, at: (await this.plan()).createdAt }
    );
  }

  async setState(status: RunState['status'], reason: string | null = null): Promise<void> {
    const state: RunState = { schema_version: 1, status, reason, at: new Date().toISOString() };
    await this.store.put(this.key('state.json'), JSON.stringify(state));
  }

  attempt(cell: string, number: number): Promise<Attempt | null> {
    return readAttempt(this.store, this.cellKey(cell, `attempt-${number}.json`));
  }

  /** False when the attempt has already ended. */
  endAttempt(cell: string, attempt: Attempt): Promise<boolean> {
    return createAttempt(this.store, this.cellKey(cell, `attempt-${attempt.attempt}.json`), attempt);
  }

  /** A writer for the calls of one conversation. */
  callWriter(): CallWriter {
    return new CallWriter(this.store, this.key('calls'), this.openings);
  }

  callReader(): CallReader {
    return new CallReader(this.store, this.key('calls'));
  }

  /** Every call's cost, with open reservations at their worst case. */
  async spend(): Promise<Pick<RunData, 'spend' | 'capUsd'>> {
    const spend: Spend[] = [];
    const ledger = new Ledger(this.store, this.key('ledger'), (line) => spend.push(line));
    await ledger.refresh();
    return {
      spend: [...spend, ...ledger.unsettled()],
      capUsd: ledger.cap === null ? null : toUsd(ledger.cap),
    };
  }

  async read(): Promise<RunData> {
    const [plan, state, rows, spend] = await Promise.all([
      this.plan(),
      this.state(),
      this.rows.all(),
      this.spend(),
    ]);
    return { plan, state, rows, ...spend };
  }
}
