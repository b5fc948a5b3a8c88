import { setTimeout as sleep } from 'node:timers/promises';
import { signalProcess } from '../../lib/base/processes.js';
import { toUsd } from '../../lib/domain/money.js';
import { classOf, isRedoneOnResume } from '../../lib/domain/outcome.js';
import type { RunStore } from '../../lib/storage/runs/run-store.js';
import type { Cli } from '../../test/support/cli.js';
import type { ScriptedProvider } from '../../test/support/provider.js';
import { BARE, widgetOf } from '../../test/support/samples.js';
import { runIn } from '../../test/support/stored-run.js';

export const ITEMS = 60;
/** The cap starts at a fraction of the run's cost and is raised by this much at each halt, so that it always binds. */
const CAP_STEP_USD = 0.08;
const EXIT_HALTED = 2;

/** One run, driven to its end as a stubborn user would, with its promises checked all the way. */
export class Round {
  readonly violations: string[] = [];
  halts = 0;
  private capUsd = CAP_STEP_USD;
  private client: number | undefined;
  private readonly run: RunStore;
  private readonly before: { usd: number; requests: number };

  constructor(
    private readonly cli: Cli,
    private readonly provider: ScriptedProvider,
    private readonly id: string,
  ) {
    this.run = runIn(`${cli.root}/.assay`, id);
    this.before = { usd: provider.bill.usd, requests: provider.requests.length };
  }

  private get billUsd(): number {
    return Number((this.provider.bill.usd - this.before.usd).toFixed(9));
  }

  get ledgerUsd(): number {
    return toUsd(this.run.ledger.committed);
  }

  killClient(): boolean {
    if (this.client !== undefined) signalProcess(this.client, 'SIGKILL');
    return this.client !== undefined;
  }

  async drive(): Promise<void> {
    const isOver = new AbortController();
    const watching = this.watchMoney(isOver.signal);

    for (;;) {
      const flags = ['--concurrency', '6', '--allow-partial', '--budget', this.capUsd.toFixed(2), ...BARE];
      const command = this.cli.spawn(['run', '--run-id', this.id, ...flags]);
      this.client = command.pid;
      const { exitCode, stderr } = await command;
      this.client = undefined;

      if (exitCode === 0) break;
      if (exitCode === 1)
        console.error(`  ${this.id}: ${stderr.split('\n').slice(-2).join(' ').slice(0, 200)}`);
      if (exitCode === EXIT_HALTED) this.capUsd = CAP_STEP_USD * (++this.halts + 1);
    }

    isOver.abort();
    await watching;
    this.checkCells();
  }

  /** The bill is read first, so a call that comes between the two readings cannot hide a shortfall. */
  private async watchMoney(isOver: AbortSignal): Promise<void> {
    for (let isLast = false; !isLast;) {
      await sleep(100);
      isLast = isOver.aborted;
      const { billUsd } = this;
      await this.run.ledger.refresh();

      if (billUsd > this.capUsd + 1e-9)
        this.violations.push(`${this.id}: the bill, $${billUsd}, passed the cap.`);
      if (billUsd > this.ledgerUsd)
        this.violations.push(`${this.id}: the ledger was below the bill, $${billUsd}.`);
    }
  }

  private checkCells(): void {
    const rows = this.cli.rows(this.id);
    const requests = this.provider.requests.slice(this.before.requests);
    const complain = (problem: string) => this.violations.push(`${this.id}: ${problem}`);

    if (rows.length !== ITEMS || new Set(rows.map(({ cell }) => cell)).size !== ITEMS)
      complain(`${rows.length} rows for ${ITEMS} cells.`);

    for (const { id, cell, outcome, attempts } of rows) {
      const finished = attempts.filter(
        (attempt) => attempt.outcome !== 'interrupted' && !isRedoneOnResume(attempt.outcome),
      );
      // Each start of the agent sends a system prompt of its own.
      const agents = new Set(
        requests.filter((request) => `Q${widgetOf(request)}` === id).map(({ system }) => system),
      );

      if (classOf(outcome) === 'void') complain(`${cell} ended as ${outcome}.`);
      if (finished.length !== 1 || finished[0] !== attempts.at(-1))
        complain(`${cell} ran again after it had finished.`);
      if (agents.size > attempts.length)
        complain(`${cell} had ${agents.size} agents for ${attempts.length} attempts.`);
    }
  }
}
