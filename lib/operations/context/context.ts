import { availableParallelism } from 'node:os';
import { uniq } from 'es-toolkit';
import pLimit from 'p-limit';
import { InputError } from '../../base/input-error.js';
import { resolveCommit } from '../../base/repository.js';
import type { Price } from '../../domain/model.js';
import type { Group } from '../../domain/plan.js';
import type { RunOptions } from '../../domain/run-options.js';
import type { SetupChange } from '../../domain/setup.js';
import { SameSetup } from '../../engine/planner/against.js';
import { chooseArms } from '../../engine/planner/choose-arms.js';
import { planRehearsal, rehearsalItems } from '../../engine/planner/rehearsal.js';
import type { OnFault } from '../../engine/planner/setup/checks.js';
import { WORKING_TREE } from '../../engine/planner/setup/reader.js';
import { installedClis } from '../../runtime/agents/agents.js';
import { APIS } from '../../runtime/models/apis/table.js';
import { resolveModel } from '../../runtime/models/resolve.js';
import type { Project } from '../../storage/project/project.js';
import { ensureStateDir } from '../../storage/runs/state-dir.js';
import { contextGroup, type ContextGroup } from './groups.js';
import { lessonsOf } from './lessons.js';

const FALLBACK_AGENT = 'api';

export interface ContextOptions extends Pick<
  RunOptions,
  'agents' | 'arms' | 'models' | 'against' | 'skip' | 'allowServers' | 'yes'
> {
  install?: boolean;
}

export interface Context {
  schema_version: 1;
  against: string | null;
  groups: ContextGroup[];
  changes: SetupChange[];
  /** What is worth knowing about the set-up. */
  lessons: string[];
  warnings: string[];
}

/** Null when the model has no known price. Its key is not needed. */
async function priceOf({ config }: Project, name: string): Promise<Price | null> {
  const resolving = resolveModel(name, config, process.env, { apis: APIS, login: true });
  return resolving.then(
    ({ price }) => price,
    () => config.models[name]?.price ?? null,
  );
}

async function armsFor(project: Project, options: RunOptions, warnings: string[]) {
  return chooseArms(project, rehearsalItems(), options, WORKING_TREE).catch((error: unknown) => {
    if (!(error instanceof SameSetup)) throw error;
    warnings.push(`The working tree has the same set-up as ${options.against ?? ''}.`);
    return chooseArms(project, rehearsalItems(), { ...options, against: undefined }, WORKING_TREE);
  });
}

/** Starts each agent once against the offline model, with the working tree's set-up, and reads its first request. */
export async function showContext(
  project: Project,
  { install = false, ...given }: ContextOptions,
  onNote: (message: string) => void,
): Promise<Context> {
  if ((given.models?.length ?? 0) > 1)
    throw new InputError('--models: "assay context" shows one model at a time. Name one.');

  const commit = await resolveCommit(project.root, 'HEAD');
  const installed = installedClis(process.env);
  const options = {
    ...given,
    arms: given.arms ?? ['native'],
    agents: given.agents ?? (installed.length > 0 ? installed : [FALLBACK_AGENT]),
  };
  const warnings: string[] = [];
  if (given.agents === undefined && installed.length === 0)
    warnings.push(`No agent is on PATH, so this shows ${FALLBACK_AGENT}, Assay's own tool loop.`);
  const onFault: OnFault = (_arm, _component, { message }) => warnings.push(message);

  const chosen = await armsFor(project, options, warnings);
  await ensureStateDir(project.stateDir);
  const { plan, trials, modelOf } = await planRehearsal({
    project,
    commit,
    keyPaths: [],
    chosen,
    options,
    installs: install,
    onFault,
    onNote,
  });
  const failures: InputError[] = [];

  async function observe(group: Group): Promise<ContextGroup[]> {
    const arm = chosen.arms.find(({ id }) => id === group.arm);
    const agent = plan.agents[group.agent];
    const model = modelOf(group);

    try {
      const [probe, price] = await Promise.all([trials.start(group, model), priceOf(project, model)]);
      if (!probe.request || !arm || !agent)
        throw new InputError(
          `${group.agent} sent no request with tools to a model, so there is nothing to show.`,
        );
      return [contextGroup({ group, arm, agent, model, price, probe, request: probe.request })];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      failures.push(error);
      return [];
    }
  }

  const limit = pLimit(availableParallelism());
  const groups = (await Promise.all(plan.groups.map((group) => limit(observe, group)))).flat();
  if (groups.length === 0 && failures[0]) throw failures[0];

  const refusals = plan.refused.map(({ arm, agent, reason }) => `${arm} × ${agent} is refused: ${reason}`);
  const hint =
    !install && warnings.some((text) => text.includes('did not start'))
      ? ["If a server needs the project's dependencies, give --install."]
      : [];
  return {
    schema_version: 1,
    against: chosen.changes ? (given.against ?? null) : null,
    groups,
    changes: chosen.changes ?? [],
    lessons: [chosen.noEffect ?? [], lessonsOf(groups, chosen.arms)].flat(),
    warnings: uniq([
      ...plan.warnings,
      ...warnings,
      ...hint,
      ...refusals,
      ...failures.map(({ message }) => message),
    ]),
  };
}
