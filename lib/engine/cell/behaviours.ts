import type { Attempt } from '../../domain/attempt.js';
import { behavioursOf, needsJudge, type Observed } from '../../domain/behaviour.js';
import type { Judge } from '../../domain/grading.js';
import { classOf, type Outcome } from '../../domain/outcome.js';
import type { WatchedComponent } from '../../domain/setup.js';
import { definitionOf } from '../../runtime/agents/kinds/table.js';
import { describedAs } from '../../runtime/agents/setups.js';
import { skillsUsedIn } from '../../sources/behaviours/skills-used.js';
import type { Finding } from '../../sources/behaviours/steps.js';
import type { Cell, AgentContext } from './open-run.js';

/** The arm's components, less the hooks and servers that this agent does not start. */
export function componentsOf({
  arm,
  agent,
}: Pick<AgentContext, 'arm' | 'agent'>): WatchedComponent[] | undefined {
  return arm.components?.filter(({ onlyFor }) => onlyFor?.includes(describedAs(agent.kind)) ?? true);
}

export function judgesBehaviours({ plan, item }: Pick<Cell, 'plan' | 'item'>): boolean {
  return plan.judge !== null && behavioursOf(plan, item).some(needsJudge);
}

/** Empty for an arm that has no skill. */
function skillsUsed(cell: Cell, { transcript }: Attempt): Observed {
  const { dialect } = definitionOf(cell.agent.kind);
  const offers = (componentsOf(cell) ?? []).flatMap((each) => each.offers ?? []);
  if (!dialect || !offers.some(({ kind }) => kind === 'skill')) return {};

  return { skills_used: skillsUsedIn(transcript, dialect, offers) };
}

/** What a cell that ended in `outcome` shows of its behaviours. A void one shows nothing. */
export async function observeCell(
  cell: Cell,
  outcome: Outcome,
  attempt: Attempt | null | undefined,
  judge: Judge | null = null,
  kept?: Record<string, Finding>,
): Promise<Observed> {
  const { plan, item, identity, agent } = cell;
  const behaviours = behavioursOf(plan, item);
  if (behaviours.length === 0) return attempt ? skillsUsed(cell, attempt) : {};
  if (!attempt || classOf(outcome) === 'void')
    return { behaviours: Object.fromEntries(behaviours.map(({ id }) => [id, null])) };

  const { observe } = await import('../../sources/behaviours/observe.js');
  return observe(behaviours, {
    attempt,
    task: item.prompt,
    arm: identity.arm,
    agent: definitionOf(agent.kind),
    components: componentsOf(cell) ?? [],
    judge,
    kept,
  });
}
