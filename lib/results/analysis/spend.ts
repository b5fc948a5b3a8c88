import { groupBy } from '../../base/lists.js';
import { parseCellId } from '../../domain/cell-id.js';
import { sumUsd } from '../../domain/money.js';
import { groupKey, namedGroups, type NamedGroup } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import { purposes, type Spend } from '../../storage/runs/ledger.js';

export interface SpendTotals {
  calls: number;
  total_usd: number;
  /** The part of the total from calls whose usage never arrived, which are counted at their worst case. */
  estimated_usd: number;
  by_purpose: Record<string, number>;
}

export interface SpendSummary extends SpendTotals {
  schema_version: 1;
  run: string;
  cap_usd: number | null;
  at_cap: boolean;
  groups: (NamedGroup & SpendTotals)[];
}

export function totalsOf(spend: Spend[]): SpendTotals {
  const total = (isCounted: (line: Spend) => boolean) =>
    sumUsd(spend.filter(isCounted).map(({ costUsd }) => costUsd));

  return {
    calls: spend.length,
    total_usd: total(() => true),
    estimated_usd: total(({ estimated }) => estimated),
    by_purpose: Object.fromEntries(purposes.map((name) => [name, total(({ purpose }) => purpose === name)])),
  };
}

export function summariseSpend(plan: Plan, spend: Spend[], capUsd: number | null): SpendSummary {
  const totals = totalsOf(spend);
  const byGroup = groupBy(spend, ({ cell }) => groupKey(parseCellId(cell)));

  return {
    schema_version: 1,
    run: plan.id,
    ...totals,
    cap_usd: capUsd,
    at_cap: capUsd !== null && totals.total_usd >= capUsd,
    groups: namedGroups(plan).map((group) => ({ ...group, ...totalsOf(byGroup.get(groupKey(group)) ?? []) })),
  };
}
