import { uniq } from 'es-toolkit';
import { everyBehaviour, type PlannedRule } from '../../domain/behaviour.js';
import { toUsd } from '../../domain/money.js';
import { sharesAgentAndModel } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import { BYTES_PER_TOKEN, inputTokens } from '../../domain/usage.js';
import { costOf } from '../../runtime/models/price.js';
import { itemMeans, isVoid, meanOrNull, type GroupCells } from './cells.js';
import type { Comparison } from './comparisons.js';
import type { Verdict } from './evidence.js';
import { verdictOn } from './find-comparison.js';
import { behaviourMetric } from './metrics.js';

/** Whether one rule was obeyed, by one of the behaviours that cite it. */
export interface RuleReport {
  /** Its file and line. */
  rule: string;
  text: string;
  behaviour: string;
  /** The groups that have it and lack it, with the behaviour's rate in each. */
  with: { group: string; rate: number | null };
  without: { group: string; rate: number | null } | null;
  /** How the behaviour with the rule compares with the behaviour without it. */
  verdict: Verdict | null;
  /** An estimate of its text's tokens, which every model call carries once the rule is loaded. */
  tokens_per_call: number;
  /** Those tokens in each of a cell's calls, at the mean price that the cell paid for input. */
  usd_per_cell: number | null;
}

function costPerCell(plan: Plan, group: GroupCells, tokens: number): number | null {
  const price = plan.models[group.model]?.price;
  const usdOf = ({ usage, model_calls: calls, ...row }: Row) => {
    if (!price || !usage || calls === null || isVoid(row) || inputTokens(usage) === 0) return null;
    return (toUsd(costOf({ ...usage, output: 0 }, price)) / inputTokens(usage)) * tokens * calls;
  };
  return meanOrNull([...itemMeans(group, usdOf).values()]);
}

/** Of the groups that lack a rule, the one that differs from `group` in the least else. */
function counterpart(
  plan: Plan,
  rule: PlannedRule,
  group: GroupCells,
  groups: GroupCells[],
): GroupCells | undefined {
  const lacking = groups.filter(
    (other) => !rule.arms.includes(other.arm) && sharesAgentAndModel(other, group),
  );
  return (
    lacking.find(({ arm }) => plan.arms[arm]?.lacks?.kind === 'section') ??
    lacking.find(({ arm }) => arm === plan.reference) ??
    lacking[0]
  );
}

export function ruleReports(plan: Plan, groups: GroupCells[], comparisons: Comparison[]): RuleReport[] {
  return (plan.rules ?? []).flatMap((rule) => {
    const ids = uniq(everyBehaviour(plan).flatMap(({ id, rule: place }) => (place === rule.place ? id : [])));
    const having = groups.filter(({ arm }) => rule.arms.includes(arm) && !plan.arms[arm]?.lacks);
    const tokens = Math.ceil(Buffer.byteLength(rule.text) / BYTES_PER_TOKEN);

    return having.flatMap((group) =>
      ids.map((id) => {
        const metric = behaviourMetric(id);
        const side = (own: GroupCells) => ({
          group: own.name,
          rate: meanOrNull([...itemMeans(own, metric.valueOf).values()]),
        });
        const other = counterpart(plan, rule, group, groups);

        return {
          rule: rule.place,
          text: rule.text,
          behaviour: id,
          with: side(group),
          without: other ? side(other) : null,
          verdict: other ? verdictOn(comparisons, { a: group.name, b: other.name }, metric.name) : null,
          tokens_per_call: tokens,
          usd_per_cell: costPerCell(plan, group, tokens),
        };
      }),
    );
  });
}
