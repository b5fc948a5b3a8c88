import { omit, uniqBy } from 'es-toolkit';
import type { Attempt } from '../../domain/attempt.js';
import {
  awaitsJudge,
  behavioursOf,
  meaningOf,
  needsJudge,
  NO_VERDICT,
  type Behaviour,
} from '../../domain/behaviour.js';
import type { Item } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import { observeCell } from '../../engine/cell/behaviours.js';
import { faultFields, observeWithJudge } from '../../engine/cell/grading.js';
import { openCell, type OpenRun } from '../../engine/cell/open-run.js';
import { behavioursFor, refusalOf } from '../../engine/planner/behaviours/plan-behaviours.js';
import { findRules } from '../../engine/planner/behaviours/rules.js';
import type { Finding } from '../../sources/behaviours/steps.js';
import type { HeldBack } from '../../sources/source.js';
import { sourceOf } from '../../sources/table.js';
import type { Project } from '../../storage/project/project.js';
import type { JudgeLimits } from './regrade-row.js';

/** A plan with the behaviours that the project and its items now have, less any that the run's arms could not show. */
export async function withCurrentBehaviours(
  project: Project,
  plan: Plan,
): Promise<{ plan: Plan; heldBack: HeldBack[] }> {
  const source = sourceOf(plan);
  if (!source.traits.hasProjectBehaviours) return { plan, heldBack: [] };

  const heldBack: HeldBack[] = [];
  const checking = {
    probes: new Map<string, never>(),
    isDerived: Boolean(plan.options.against ?? plan.options.ablate),
  };
  const possible = (behaviours: Behaviour[] = []) => {
    const kept = behaviours.filter((behaviour) => {
      const refusal = refusalOf(plan, behaviour, checking);
      if (refusal) heldBack.push({ id: behaviour.id, reason: refusal.replace(/\.?\n.*/s, '') });
      return !refusal;
    });
    return kept.length > 0 ? kept : undefined;
  };

  // Under another configuration than the run's own, a behaviour that is missing has not been removed, so it stays.
  const isOwnConfig = plan.configFile === undefined || project.configFiles.includes(plan.configFile);
  const carriedOver = isOwnConfig ? [] : (plan.behaviours ?? []);
  const configured = (await behavioursFor(project, plan)).map(({ behaviour }) => behaviour);
  const behaviours = possible(uniqBy([...configured, ...carriedOver], ({ id }) => id));

  const reloaded = await source.reloadBehaviours?.(project, plan);
  const items = plan.items.map((item) => ({
    ...item,
    behaviours: possible(reloaded?.has(item.id) ? reloaded.get(item.id) : item.behaviours),
  }));
  const amended = { ...plan, behaviours, items };
  return {
    plan: { ...amended, rules: await findRules(project, amended) },
    heldBack: uniqBy(heldBack, ({ id }) => id),
  };
}

export interface Reobserving {
  open: OpenRun;
  /** The plan and the item as they were. */
  before: Plan;
  was: Item;
  attempt: Attempt | null;
  /** Which statements the judge is asked about. */
  asks: 'none' | 'pending' | 'all';
  /** The judge is not asked, and `isJudged` says whether it would be. */
  dryRun: boolean;
  signal: AbortSignal;
}

/** The judge's findings on the behaviours that still mean what they did. */
function paidFindings(row: Row, now: Behaviour[], { before, was }: Reobserving): Record<string, Finding> {
  const earlier = new Map(behavioursOf(before, was).map((each) => [each.id, meaningOf(each)]));
  const findings = now
    .filter((each) => needsJudge(each) && earlier.get(each.id) === meaningOf(each))
    .map(({ id }) => [id, { holds: row.behaviours?.[id] ?? null, note: row.behaviour_notes?.[id] }] as const);
  return Object.fromEntries(findings.filter(([, { note }]) => note !== NO_VERDICT));
}

/** A row with its stored attempt observed for today's behaviours. No agent is run. */
export async function reobserve(
  row: Row,
  request: Reobserving,
): Promise<{ row: Row; isJudged: boolean } & JudgeLimits> {
  const { open, was, attempt, asks, dryRun, signal } = request;
  const behaviours = behavioursOf(open.plan, open.items.get(row.id) ?? was);
  const bare = omit(row, ['behaviours', 'behaviour_notes']);
  if (behaviours.length === 0) return { row: bare, isJudged: false };

  const cell = openCell(open, row.cell, signal);
  const kept = paidFindings(row, behaviours, request);
  const free = await observeCell(cell, row.outcome, attempt, null, kept);

  const isAsked = asks === 'all' ? behaviours.some(needsJudge) : asks === 'pending' && awaitsJudge(free);
  const canBeJudged = attempt !== null && row.outcome === 'ok';
  if (!isAsked || !canBeJudged) return { row: { ...bare, ...free }, isJudged: false };
  if (dryRun) return { row: { ...bare, ...free }, isJudged: true };

  const { observed, fault } = await observeWithJudge(cell, attempt, asks === 'all' ? {} : kept);
  const isJudged = !awaitsJudge(observed);
  return {
    row: { ...bare, ...(isJudged ? observed : free) },
    isJudged,
    ...faultFields(fault),
  };
}
