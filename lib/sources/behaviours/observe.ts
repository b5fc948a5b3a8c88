import { mapValues, uniq } from 'es-toolkit';
import { shortListOf } from '../../base/wording.js';
import type { Attempt } from '../../domain/attempt.js';
import { conditionsIn, type Behaviour, type Condition, type Observed } from '../../domain/behaviour.js';
import type { Judge } from '../../domain/grading.js';
import type { WatchedComponent } from '../../domain/setup.js';
import type { AgentDefinition } from '../../runtime/agents/definition.js';
import { globMatcher } from '../../runtime/sandbox/exclusions.js';
import { changesIn } from '../../runtime/sandbox/patch-changes.js';
import { actionsOf, type Action } from './actions.js';
import type { Changed } from './edits.js';
import { namesHook } from './hooks.js';
import { skillsUsedIn, type Offer } from './skills-used.js';
import { judgeStatements, recordOf } from './statements.js';
import { countSteps, unknown, type Finding } from './steps.js';

export interface Observing {
  attempt: Attempt;
  task: string;
  arm: string;
  agent: AgentDefinition;
  /** Those of the arm that this agent loads. */
  components: WatchedComponent[];
  judge: Judge | null;
  /** Findings that are not made again, by behaviour. They are the judge's, and were paid for. */
  kept?: Record<string, Finding>;
}

interface Evidence extends Observing {
  /** Null for an agent whose steps Assay cannot read. */
  actions: Action[] | null;
  offers: Offer[];
  changed: Changed;
  /** The judge's findings, by statement. */
  verdicts: Map<string, Finding | undefined>;
}

function findChange(globs: string[], changed: Changed): Finding {
  if (changed === null) return unknown("The attempt's changes were not kept.");

  const files = changed.filter(globMatcher(globs));
  return { holds: files.length > 0, note: shortListOf(files) || undefined };
}

function findHook(
  wanted: string,
  { attempt: { components_seen: seen }, components, agent }: Evidence,
): Finding {
  const hooks = components.filter((each) => namesHook(wanted, each));
  const run = hooks.find(({ name }) => seen?.includes(name));
  if (run) return { holds: true, note: run.name };

  const showsEveryHook =
    seen !== null && hooks.every(({ isTraced }) => isTraced ?? agent.native?.printsHooks);
  return showsEveryHook ? { holds: false } : unknown('The attempt does not show which hooks ran.');
}

function findOccurrence(condition: Condition, evidence: Evidence): Finding {
  const { changed, hook, judge } = condition;
  const { actions, offers, verdicts } = evidence;

  if (changed !== undefined) return findChange([changed].flat(), evidence.changed);
  if (hook !== undefined) return findHook(hook, evidence);
  if (judge !== undefined) return verdicts.get(judge) ?? unknown('A failed attempt is not judged.');
  return actions
    ? countSteps(condition, actions, offers, evidence.changed)
    : unknown("Assay cannot read this agent's steps.");
}

function find(condition: Condition, evidence: Evidence): Finding {
  const { holds, note } = findOccurrence(condition, evidence);
  return { holds: holds === null || !condition.never ? holds : !holds, note };
}

function findBehaviour(behaviour: Behaviour, evidence: Evidence): Finding {
  const { arms, when, never, min = 0, max } = behaviour;
  const { attempt, arm } = evidence;
  if (arms && !arms.includes(arm)) return unknown('It is not looked for in this arm.');

  const premise = when && find(when, evidence);
  if (premise && !premise.holds)
    return unknown(premise.holds === null ? (premise.note ?? '') : 'Its "when" was not met.');

  const found = find(behaviour, evidence);
  const isMetByDoingNothing = never === true || (max !== undefined && min === 0);
  if (attempt.outcome !== 'ok' && isMetByDoingNothing)
    return unknown('The attempt failed, and earns nothing for what it left undone.');
  if (attempt.outcome === 'timeout' && found.holds === false)
    return unknown('The attempt was ended before it could be told.');
  return found;
}

/** Asks the judge about the statements of the behaviours that apply to this arm and have no kept finding. */
async function verdictsOn(
  behaviours: Behaviour[],
  { attempt, task, arm, judge, kept = {} }: Observing,
  patch: Buffer | null,
): Promise<Evidence['verdicts']> {
  const asked = behaviours.filter(
    ({ id, arms }) => !Object.hasOwn(kept, id) && (arms?.includes(arm) ?? true),
  );
  const statements = uniq(asked.flatMap(conditionsIn).flatMap((each) => each.judge ?? []));
  if (attempt.outcome !== 'ok' || statements.length === 0) return new Map();

  const record = recordOf(attempt.transcript, attempt.answer, patch?.toString('utf8') ?? '');
  const findings = await judgeStatements(judge, statements, task, record);
  return new Map(statements.map((statement, index) => [statement, findings[index]]));
}

/** What an attempt that was answered or failed shows of each behaviour. */
export async function observe(behaviours: Behaviour[], observing: Observing): Promise<Observed> {
  const { attempt, agent, components, kept } = observing;
  const { dialect } = agent;
  const patch = attempt.patch === null ? null : Buffer.from(attempt.patch, 'base64');
  const changed = patch && changesIn(patch).map(({ path }) => path);
  const offers = components.flatMap((each) => each.offers ?? []);
  const actions = dialect && (await actionsOf(attempt.transcript, { dialect, offers, changed }));
  const verdicts = await verdictsOn(behaviours, observing, patch);

  const evidence = { ...observing, actions, offers, changed, verdicts };
  const findings = {
    ...Object.fromEntries(behaviours.map((each) => [each.id, findBehaviour(each, evidence)])),
    ...kept,
  };
  return {
    behaviours: mapValues(findings, ({ holds }) => holds),
    behaviour_notes: Object.fromEntries(
      Object.entries(findings).flatMap(([id, { note }]) => (note ? [[id, note]] : [])),
    ),
    skills_used: dialect ? skillsUsedIn(attempt.transcript, dialect, offers) : undefined,
  };
}
