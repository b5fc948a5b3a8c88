/** A plan that calls no model, for seeing what agents are sent. It needs no key and no set. */
import { REPOSITORY_SUBJECT, itemSchema, type LoadedItems } from '../../domain/item.js';
import { NO_MODEL, OFFLINE_MODEL } from '../../domain/model.js';
import type { Group, Plan } from '../../domain/plan.js';
import type { RunOptions } from '../../domain/run-options.js';
import { definitionOf } from '../../runtime/agents/kinds/table.js';
import type { Project } from '../../storage/project/project.js';
import { PROBE_PROMPT } from '../cell/first-request.js';
import type { Choice } from './choice.js';
import { backendsOf, draftPlan } from './draft.js';
import { modelNames, planGroups } from './groups.js';
import { checkSetup, type OnFault } from './setup/checks.js';
import { Trials } from './setup/trials.js';
import { prepareSnapshots } from './snapshots.js';

/** One question about the repository. */
export function rehearsalItems(keyPaths: string[] = []): LoadedItems {
  const item = {
    id: 'start',
    cls: 'start',
    prompt: PROBE_PROMPT,
    subject: REPOSITORY_SUBJECT,
    produces: 'answer',
    grader: '',
    key: null,
  };
  const source = { kind: 'set' as const, name: 'start', caveats: [], details: {} };
  return { source, items: [itemSchema.parse(item)], subjects: {}, leakProbes: [], keyPaths };
}

export interface RehearsalRequest {
  project: Project;
  commit: string;
  keyPaths: string[];
  chosen: Choice;
  options: RunOptions;
  /** Whether the project's dependencies are installed, and packages' scripts run. */
  installs: boolean;
  onFault: OnFault;
  onNote?: (message: string) => void;
}

export interface Rehearsal {
  plan: Plan;
  trials: Trials;
  /** The model whose name a group's agent is given. */
  modelOf: (group: Group) => string;
}

export async function planRehearsal(request: RehearsalRequest): Promise<Rehearsal> {
  const { project, commit, chosen, options, installs, onFault } = request;
  const loaded = rehearsalItems(request.keyPaths);
  // Asking an agent for its version can take seconds, and so can a large snapshot, which is kept for the plan.
  const [groups] = await Promise.all([
    planGroups(project, chosen.arms, { ...options, models: [OFFLINE_MODEL], login: false }, loaded),
    prepareSnapshots({ project, loaded, commit }, chosen.arms),
  ]);
  const arms = chosen.arms.filter(({ id }) => groups.groups.some(({ arm }) => arm === id));

  const warnings = [...groups.warnings, ...arms.flatMap((arm) => checkSetup(project, arm, options, onFault))];
  const backends = await backendsOf(project, arms, loaded);
  const plan = await draftPlan({ ...request, loaded, arms }, chosen, { ...groups, warnings, backends });

  function modelOf(group: Group): string {
    const { native } = definitionOf(plan.agents[group.agent]?.kind ?? '');
    const arm = arms.find(({ id }) => id === group.arm);
    const named = (arm ? modelNames(project, arm, options) : []).filter((name) => name !== NO_MODEL);
    const isAsked = options.models !== undefined;
    const isOnlyAgent = plan.groups.every(({ agent }) => agent === group.agent);
    const suits = (name: string) => isAsked || (name !== OFFLINE_MODEL && isOnlyAgent);
    return named.find(suits) ?? native?.usualModel ?? OFFLINE_MODEL;
  }

  return { plan, trials: await Trials.prepare({ ...request, plan, arms, runsScripts: installs }), modelOf };
}
