import type { RunTotals } from '../../domain/matrix.js';
import { toNano } from '../../domain/money.js';
import { classOf, isRedoneOnResume } from '../../domain/outcome.js';
import { plannedCells } from '../../domain/plan.js';
import type { RowSummary } from './row-log.js';
import type { RunStore } from './run-store.js';

/** Whether a resume has something to do for a cell with this row. */
export function isPending(row: RowSummary | undefined): boolean {
  return !row || row.judgePending || isRedoneOnResume(row.outcome);
}

export async function isUnfinished(run: RunStore): Promise<boolean> {
  await run.rows.refresh();
  return (await run.state()).status !== 'complete' || [...run.rows.current.values()].some(isPending);
}

/** A run's counts and money, as the store has them now. */
export async function runTotalsOf(run: RunStore): Promise<RunTotals> {
  const { ledger, rows } = run;
  const [plan] = await Promise.all([run.plan(), ledger.refresh(), rows.refresh()]);

  const cells = { answered: 0, failed: 0, void: 0 };
  let whole = 0;
  let wholeCost = ledger.judged;

  for (const { outcome, chargedUsd } of rows.current.values()) {
    cells[classOf(outcome)]++;
    if (isRedoneOnResume(outcome)) continue;
    whole++;
    wholeCost += toNano(chargedUsd);
  }

  return {
    version: rows.length,
    planned: plannedCells(plan),
    ...cells,
    cap: ledger.cap ?? 0,
    committed: ledger.committed,
    settled: ledger.settled,
    largestReservation: ledger.largestNeed,
    cellCost: whole >= plan.groups.length ? Math.round(wholeCost / whole) : null,
  };
}
