import { sumUsd } from '../../domain/money.js';
import { DEFAULT_BASELINE_REPS } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import { sumUsage } from '../../domain/usage.js';
import { measureBaseline, storedBaseline } from '../../engine/cell/baseline.js';
import { openCell, type OpenRun } from '../../engine/cell/open-run.js';
import { tokensOf } from '../../engine/cell/tokens.js';
import { prepareSubject } from '../../engine/cell/workspace.js';
import { sourceOf } from '../../sources/table.js';
import type { Spend } from '../../storage/runs/ledger.js';

/** Whether a row lacks token counts that a backfill could supply. An agent with no model has no tokens to count. */
export function lacksTokens({ plan }: OpenRun, row: Row): boolean {
  const hasModel = !sourceOf(plan).traits.answeredElsewhere && row.model in plan.models;
  return hasModel && row.attempts.length > 0 && row.baseline_in_tokens === null;
}

/** Fills in missing usage from the ledger, which may have settled an attempt's calls after its row was written. */
function withLedgerUsage(row: Row, spend: readonly Spend[]): Row {
  if (row.usage) return row;

  const attempt = row.attempts.at(-1)?.attempt;
  const calls = spend.filter(
    (call) => call.cell === row.cell && call.attempt === attempt && call.purpose === 'agent',
  );
  const usage = calls.length > 0 ? sumUsage(calls.map((call) => call.usage)) : null;
  if (!usage) return row;

  const cost = sumUsd(calls.map(({ costUsd }) => costUsd));
  return { ...row, usage, token_source: 'gateway', model_calls: calls.length, cost_usd: cost };
}

/** Fills in a row's tokens from the ledger, and measures its group's baseline under the run's cap if there is none. */
export async function backfill(
  open: OpenRun,
  stored: Row,
  spend: readonly Spend[],
  signal: AbortSignal,
): Promise<Row> {
  const row = withLedgerUsage(stored, spend);
  if (!row.usage) return row;

  const cell = openCell(open, row.cell, signal);
  const samples = open.plan.baselineReps || DEFAULT_BASELINE_REPS;
  let baseline = await storedBaseline(cell, samples);
  if (!baseline) {
    await prepareSubject(cell);
    baseline = await measureBaseline(cell, samples);
  }
  return { ...row, ...tokensOf(row, baseline) };
}
