import { NO_MODEL } from '../../domain/model.js';
import { sumUsd } from '../../domain/money.js';
import type { RunRecord, Totals } from '../../domain/record.js';
import { inputTokens } from '../../domain/usage.js';
import { purposes, type Spend } from '../../storage/runs/ledger.js';
import type { RunData } from '../../storage/runs/run-store.js';

/** A call whose usage never arrived adds its cost, and no tokens. */
export function totalsOf(calls: readonly Pick<Spend, 'usage' | 'costUsd'>[]): Totals {
  const known = calls.flatMap(({ usage }) => usage ?? []);

  return {
    llm_calls: calls.length,
    input_tokens: known.reduce((total, usage) => total + inputTokens(usage), 0),
    output_tokens: known.reduce((total, usage) => total + usage.output, 0),
    cost_usd: sumUsd(calls.map(({ costUsd }) => costUsd)),
  };
}

export function usageOf({ plan, state, rows, spend, capUsd }: RunData): RunRecord['usage'] {
  const bypassedGateway = rows.some(
    ({ outcome, model, token_source: source }) =>
      outcome === 'ok' && model !== NO_MODEL && source !== 'gateway',
  );
  const totalsFor = (purpose: string) => totalsOf(spend.filter((line) => line.purpose === purpose));

  return {
    ...totalsOf(spend),
    by_purpose: Object.fromEntries(purposes.map((purpose) => [purpose, totalsFor(purpose)])),
    cap_usd: capUsd,
    usage_complete: !bypassedGateway && !spend.some(({ estimated }) => estimated),
    wall_seconds: (Date.parse(state.at) - Date.parse(plan.createdAt)) / 1000,
  };
}
