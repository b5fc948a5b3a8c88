import pLimit from 'p-limit';
import { toUsd } from '../../domain/money.js';
import { plannedCells, type Plan } from '../../domain/plan.js';
import { moneyOf } from '../../domain/progress.js';
import type { Row } from '../../domain/row.js';
import { buildReport, type Report } from '../../results/analysis/report.js';
import { placeOf } from '../../results/report/page/cell-place.js';
import type { CellPlace, CellTable, RunProgress } from '../../results/report/page/data.js';
import { runCells, runPage } from '../../results/report/page/results-page.js';
import { countAmendments, stampOf } from '../../results/report/page/saved-page.js';
import { serialise } from '../../results/report/page/shell.js';
import { Ledger, type Spend } from '../../storage/runs/ledger.js';
import { RowLog } from '../../storage/runs/row-log.js';
import { RunStore, type RunData, type RunState } from '../../storage/runs/run-store.js';
import { isIdle } from './idle.js';

/** While a run goes on, its report is kept for this many times as long as it took to make. */
const PAUSE_FACTOR = 10;

interface Built {
  report: Report;
  /** The page, as JSON. */
  page: string;
  stamp: string;
  keptUntil: number;
}

/** A run in memory, which reads only what is new in the store. */
export class FollowedRun {
  readonly ledger: Ledger;
  private readonly log: RowLog;
  /** Current rows, less their long texts, each with its number in the log. */
  private readonly rows = new Map<string, { row: Row; number: number }>();
  private readonly settled: Spend[] = [];
  private readonly inTurn = pLimit(1);
  private built: Built | undefined;

  private constructor(
    readonly run: RunStore,
    public plan: Plan,
    public state: RunState,
    private amendments: number,
  ) {
    this.ledger = new Ledger(run.store, run.key('ledger'), (line) => this.settled.push(line));
    this.log = new RowLog(run.store, run.key('rows'), (row, number) =>
      this.rows.set(row.cell, {
        row: { ...row, answer: null, check_output: undefined, tests: undefined },
        number,
      }),
    );
  }

  static async open(run: RunStore): Promise<FollowedRun> {
    // They are counted before the plan is read, so that `refresh` sees one that is made in between.
    const amendments = await countAmendments(run);
    return new FollowedRun(run, await run.plan(), await run.state(), amendments);
  }

  get stamp(): string {
    return stampOf(this.log.length, this.settled.length, this.amendments, this.state);
  }

  /** Whether `results` has been made before. */
  get hasResults(): boolean {
    return this.built !== undefined;
  }

  /** Catches up. False when another run now has this id, and must be opened in place of this one. */
  refresh(): Promise<boolean> {
    return this.inTurn(async () => {
      const { run } = this;
      const [state, amendments] = await Promise.all([run.state(), countAmendments(run)]);

      if (state.at !== this.state.at || amendments !== this.amendments) {
        const plan = await new RunStore(run.storage, run.id).plan();
        if (plan.createdAt !== this.plan.createdAt) return false;
        this.plan = plan;
      }
      await Promise.all([this.log.refresh(), this.ledger.refresh()]);
      this.state = state;
      this.amendments = amendments;
      return true;
    });
  }

  data(): RunData {
    const { plan, state, ledger } = this;
    const rows = [...this.rows.values()].map(({ row }) => row);
    return {
      plan,
      state,
      rows,
      spend: [...this.settled, ...ledger.unsettled()],
      capUsd: ledger.cap === null ? null : toUsd(ledger.cap),
    };
  }

  /** The report and its page. In a large run that goes on they may be a little behind. */
  results(): Built {
    const { built, stamp } = this;
    const isKept = this.state.status === 'running' && performance.now() < (built?.keptUntil ?? 0);
    if (built && (built.stamp === stamp || isKept)) return built;

    const started = performance.now();
    const data = this.data();
    const report = buildReport(data);
    const page = serialise({ ...runPage(report, data), asOf: { rows: this.log.length, stamp } });
    this.built = { report, page, stamp, keptUntil: started + PAUSE_FACTOR * (performance.now() - started) };
    return this.built;
  }

  /** The cells whose rows come after number `after`. */
  cellsSince(after: number): CellTable {
    const fresh = [...this.rows.values()].filter(({ number }) => number > after);
    return runCells(
      this.plan,
      fresh.map(({ row }) => row),
    );
  }

  /** A cell's whole row. */
  rowOf(cell: string): Promise<Row | null> {
    return this.log.of(cell);
  }

  /** Where a cell is in the plan. Undefined for any text that is not the id of one of its cells. */
  placeOf(cell: string): CellPlace | undefined {
    const place = placeOf(cell, this.plan);
    return place && place.rep <= this.plan.reps ? place : undefined;
  }

  /** The cells that have a folder and no row, or a call in flight. */
  async runningCells(): Promise<string[]> {
    if (this.state.status !== 'running') return [];

    const started = (await this.run.store.list(this.run.key('cells'))).filter((cell) => !this.rows.has(cell));
    const calling = [...this.ledger.open.values()]
      .filter(({ purpose }) => purpose === 'agent')
      .map(({ cell }) => cell);
    return [...new Set([...started, ...calling])];
  }

  async progress(): Promise<RunProgress> {
    const { run, plan, state, ledger } = this;
    const { status } = state;
    const { spentUsd, reservedUsd } = moneyOf(ledger, status === 'running');

    return {
      status,
      isIdle: await isIdle(run, state),
      finished: this.rows.size,
      planned: plannedCells(plan),
      cost_usd: spentUsd,
      reserved_usd: reservedUsd,
      cap_usd: ledger.cap === null ? null : toUsd(ledger.cap),
      running: (await this.runningCells()).flatMap((cell) => this.placeOf(cell) ?? []),
    };
  }
}
