import { escapeRegExp, uniq } from 'es-toolkit';
import { suggest } from '../../../base/input-error.js';
import { textsWithin } from '../../../base/json.js';
import { known } from '../../../base/lists.js';
import { conditionsIn, LAST_EDIT, type Behaviour, type Condition } from '../../../domain/behaviour.js';
import type { Group, Plan, PlannedArm } from '../../../domain/plan.js';
import type { WatchedComponent } from '../../../domain/setup.js';
import type { AgentDefinition } from '../../../runtime/agents/definition.js';
import { definitionOf } from '../../../runtime/agents/kinds/table.js';
import { toolName } from '../../../runtime/backends/tool-names.js';
import { namesHook } from '../../../sources/behaviours/hooks.js';
import { ownName, type Offer } from '../../../sources/behaviours/skills-used.js';
import { namePattern } from '../../../sources/behaviours/steps.js';
import { componentsOf } from '../../cell/behaviours.js';
import type { Probe } from '../../cell/first-request.js';

/** What a group's agent has to work with. */
interface Means {
  arm: PlannedArm;
  agent: AgentDefinition;
  components: WatchedComponent[];
  tools: string[];
  /** Whether a native agent's first request names something of its own. Any name passes if that was not seen. */
  isNamed: (pattern: string) => boolean;
}

function meansOf(plan: Plan, group: Group, probe: Probe | undefined): Means | undefined {
  const [arm, planned] = [plan.arms[group.arm], plan.agents[group.agent]];
  if (!arm || !planned) return undefined;

  const agent = definitionOf(planned.kind);
  const isNative = Boolean(arm.native && agent.native);
  const sent = probe?.request && textsWithin(probe.request.body).join('\n');
  const ofServers = probe?.servers.flatMap(
    ({ name, instance }) => instance?.tools.map((tool) => toolName(name, tool.name)) ?? [],
  );
  const tools = known([
    ...arm.tools,
    ...group.unremovable,
    ...(ofServers ?? []),
    ...(probe?.request?.tools.map(({ name }) => name.replace(/^(functions|collaboration)__/, '')) ?? []),
    agent.dialect?.builtins.Bash.some((name) => group.unremovable.includes(name)) ? 'Bash' : null,
    arm.instructions && agent.dialect?.skillTool ? 'Skill' : null,
    isNative ? 'Agent' : null,
  ]);

  return {
    arm,
    agent,
    components: componentsOf({ arm, agent: planned }) ?? [],
    tools: uniq(tools),
    isNamed: (pattern) => isNative && (!sent || new RegExp(pattern).test(sent)),
  };
}

function lacksTool(tool: string, { tools, isNamed }: Means): string | undefined {
  const isGranted = tools.some((name) => namePattern(tool).test(name) || namePattern(name).test(tool));
  if (isGranted || isNamed(`[\\n\`]${escapeRegExp(tool)}[\\n\`]`)) return undefined;
  return `has no tool "${tool}". ${suggest(tool, tools, 'tools')}`;
}

function lacksOffer(
  kind: Offer['kind'],
  wanted: string,
  { arm, agent, components, isNamed }: Means,
): string | undefined {
  if (kind === 'subagent' && !(arm.native && agent.native))
    return 'can start no subagent: only a native arm of a CLI can.';
  if (!arm.instructions) return 'is given no skills.';

  const offers = components.flatMap((each) => each.offers ?? []).filter((offer) => offer.kind === kind);
  const names = uniq(offers.map(({ name }) => name));
  const isOffered =
    wanted === '*' || names.some((name) => namePattern(ownName(offers, kind, wanted)).test(name));
  if (isOffered || isNamed(`(\\n- |<name>|\\n)${escapeRegExp(wanted)}[:<]`)) return undefined;
  return `has no ${kind} "${wanted}". ${suggest(wanted, names, `${kind}s`)}`;
}

function lacksHook(wanted: string, { components }: Means): string | undefined {
  const hooks = components.filter(({ hook }) => hook);
  if (hooks.some((each) => namesHook(wanted, each))) return undefined;

  const names = hooks.map(({ name }) => name);
  return `has no hook "${wanted}". ${suggest(wanted, names, 'hooks')}`;
}

function lackOf(
  { ran, tool, skill, subagent, hook, changed, after }: Condition,
  means: Means,
): string | undefined {
  const has = (...tools: string[]) => tools.some((name) => means.tools.includes(name));

  if ((changed !== undefined || after === LAST_EDIT) && !has('Write', 'Edit', 'Bash'))
    return 'cannot change files.';
  if (ran !== undefined && !has('Bash')) return 'has no shell.';
  if (tool !== undefined) return lacksTool(tool, means);
  if (skill !== undefined) return lacksOffer('skill', skill, means);
  if (subagent !== undefined) return lacksOffer('subagent', subagent, means);
  return hook === undefined ? undefined : lacksHook(hook, means);
}

/** Why a group could never show a behaviour, as the end of a sentence about its agent. Undefined when it could. */
export function whyImpossible(
  plan: Plan,
  group: Group,
  behaviour: Behaviour,
  probe?: Probe,
): string | undefined {
  const means = meansOf(plan, group, probe);
  // Assay does not know what a program of the user's own can do, and the agents that prove a set do nothing.
  if (!means?.agent.dialect || means.agent.apis.length === 0) return undefined;

  return conditionsIn(behaviour)
    .map((condition) => lackOf(condition, means))
    .find(Boolean);
}
