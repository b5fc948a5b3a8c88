import { uniq, uniqBy } from 'es-toolkit';
import { InputError, suggest } from '../../../base/input-error.js';
import { shortListOf } from '../../../base/wording.js';
import { conditionsIn, everyBehaviour, type Behaviour } from '../../../domain/behaviour.js';
import type { LoadedItems } from '../../../domain/item.js';
import { groupKey } from '../../../domain/pairs.js';
import type { Plan } from '../../../domain/plan.js';
import type { RunOptions } from '../../../domain/run-options.js';
import { definitionOf } from '../../../runtime/agents/kinds/table.js';
import { configuredBehaviours, type Configured } from '../../../sources/behaviours/configured.js';
import { namesHook } from '../../../sources/behaviours/hooks.js';
import { sourceOf } from '../../../sources/table.js';
import type { Project } from '../../../storage/project/project.js';
import type { Probe } from '../../cell/first-request.js';
import { knownArms, type ResolvedArm } from '../arms.js';
import { whyImpossible } from './possible.js';
import { findRules } from './rules.js';

/** The project's behaviours that a run of these items has. */
export async function behavioursFor(
  project: Project,
  loaded: Pick<LoadedItems, 'source'>,
  options: RunOptions = {},
): Promise<Configured[]> {
  return options.behaviours === false || !sourceOf(loaded).traits.hasProjectBehaviours
    ? []
    : configuredBehaviours(project);
}

/** An arm whose hooks note their runs, if a behaviour looks for them. */
export function withTracedHooks(arm: ResolvedArm, behaviours: Behaviour[]): ResolvedArm {
  const wanted = uniq(behaviours.flatMap(conditionsIn).flatMap(({ hook }) => hook ?? []));
  const traced = arm.setup?.components.filter(
    (each) => each.commandAt && wanted.some((name) => namesHook(name, each)),
  );
  return arm.setup && traced?.length ? { ...arm, setup: { ...arm.setup, traced } } : arm;
}

interface Checking {
  /** By `groupKey`. */
  probes: Map<string, Probe>;
  /** The arms are made from one by changing its set-up, so an arm may lack a skill or hook on purpose. */
  isDerived: boolean;
}

/** Why a behaviour cannot be measured in a plan. Undefined when it can. */
export function refusalOf(
  plan: Plan,
  behaviour: Behaviour,
  { probes, isDerived }: Checking,
): string | undefined {
  const groups = plan.groups.filter(({ arm }) => behaviour.arms?.includes(arm) ?? true);
  const tried = groups.map((group) => ({
    ...group,
    reason: whyImpossible(plan, group, behaviour, probes.get(groupKey(group))),
  }));
  const able = tried.filter(({ reason }) => reason === undefined);

  const isUnderTest = (agent: string) => isDerived && able.some((other) => other.agent === agent);
  const group = tried.find(({ agent, reason }) => reason !== undefined && !isUnderTest(agent));
  if (!group) return undefined;

  const others = uniq(able.map(({ arm }) => arm)).filter((arm) => arm !== group.arm);
  const fix =
    others.length > 0
      ? `Add "arms": ${JSON.stringify(others)} to it`
      : 'Correct it, choose another arm or agent';
  return `${group.agent} in the arm "${group.arm}" ${group.reason ?? ''}\n${fix}, or run with --no-behaviours.`;
}

function warningsOf(plan: Plan): string[] {
  const behaviours = everyBehaviour(plan);
  const readsSteps = behaviours
    .flatMap(conditionsIn)
    .some(({ ran, tool, skill, subagent }) => ran ?? tool ?? skill ?? subagent);
  const unread = Object.entries(plan.agents).filter(
    ([, { kind }]) => readsSteps && !definitionOf(kind).dialect,
  );
  const lost = uniq(behaviours.flatMap(({ rule }) => rule ?? [])).filter(
    (rule) => !plan.rules?.some(({ place }) => place === rule),
  );

  return [
    ...unread.map(
      ([name]) =>
        `Assay cannot read the steps of "${name}", so its behaviours about commands and tools are null.`,
    ),
    ...(lost.length > 0
      ? [`No arm has the rule at ${shortListOf(lost)}. If it has moved, correct the behaviour's "rule".`]
      : []),
  ];
}

/** Refuses each behaviour that could only have one value, and gives the plan with the rules that the others cite. */
export async function checkBehaviours(
  project: Project,
  plan: Plan,
  configured: Configured[],
  checking: Checking,
): Promise<Plan> {
  const ofItems = plan.items.flatMap(({ id, behaviours = [] }) =>
    behaviours.map((behaviour) => ({
      behaviour,
      error: (message: string) =>
        new InputError(
          `${plan.source.file ?? plan.source.name}  item "${id}", behaviour "${behaviour.id}": ${message}`,
        ),
    })),
  );
  const arms = uniq([...knownArms(project), ...Object.keys(plan.arms)]);

  const errors = uniqBy([...configured, ...ofItems], ({ behaviour }) => JSON.stringify(behaviour)).flatMap(
    ({ behaviour, error }) => {
      const unknown = behaviour.arms?.find((arm) => !arms.includes(arm));
      const refusal =
        unknown === undefined
          ? refusalOf(plan, behaviour, checking)
          : `unknown arm "${unknown}".\n${suggest(unknown, arms, 'arms')}`;
      return refusal === undefined ? [] : error(refusal).message;
    },
  );
  if (errors.length > 0) throw new InputError(errors.join('\n'));

  const withRules = { ...plan, rules: await findRules(project, plan) };
  return { ...withRules, warnings: [...plan.warnings, ...warningsOf(withRules)] };
}
