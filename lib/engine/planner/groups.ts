import { memoize } from 'es-toolkit';
import { InputError, suggest } from '../../base/input-error.js';
import type { AgentConfig } from '../../domain/config.js';
import type { LoadedItems } from '../../domain/item.js';
import { apiBetween, NO_MODEL, type Model } from '../../domain/model.js';
import type { Plan } from '../../domain/plan.js';
import type { RunOptions } from '../../domain/run-options.js';
import { agentKinds, findAgent, pairing, type InstalledAgent } from '../../runtime/agents/agents.js';
import type { AgentDefinition } from '../../runtime/agents/definition.js';
import { resolveModel } from '../../runtime/models/resolve.js';
import { systemFor } from '../../sources/datasets/system.js';
import { planExtensionAgent } from '../../sources/extensions/agents.js';
import { extensionsOf } from '../../sources/extensions/extensions.js';
import { sourceOf } from '../../sources/table.js';
import type { Project } from '../../storage/project/project.js';
import type { ResolvedArm } from './arms.js';

export const DEFAULT_AGENT = 'claude';

export type Groups = Pick<Plan, 'groups' | 'refused' | 'agents' | 'models' | 'warnings'>;

export async function agentConfig(project: Project, name: string): Promise<AgentConfig> {
  const { agents } = project.config;
  const added = (await extensionsOf(project)).agents;
  const kinds = [...agentKinds, ...added.keys()];
  const configured = Object.hasOwn(agents, name) ? agents[name] : undefined;
  const kind = configured?.kind ?? name;

  const entry = added.get(kind);
  if (entry) return planExtensionAgent(project, entry, configured);
  if (kinds.includes(kind)) return configured ?? { kind };

  if (configured) {
    throw project.errorAt(
      ['agents', name, 'kind'],
      `unknown kind "${kind}".\n${suggest(kind, kinds, 'kinds')}`,
    );
  }
  throw new InputError(
    `Unknown agent "${name}".\n${suggest(name, [...Object.keys(agents), ...kinds], 'agents')}`,
  );
}

export function agentNames({ config }: Project, arm: ResolvedArm, options: RunOptions): string[] {
  return [...new Set(options.agents ?? arm.agents ?? config.defaults.agents ?? [DEFAULT_AGENT])];
}

export function agentKindsOf(project: Project, arm: ResolvedArm, options: RunOptions): string[] {
  return agentNames(project, arm, options).map((name) => project.config.agents[name]?.kind ?? name);
}

export function modelNames({ config }: Project, arm: ResolvedArm, options: RunOptions): string[] {
  const named = ({ models, model }: { models?: string[]; model?: string }) =>
    models ?? (model ? [model] : undefined);
  return (
    options.models ??
    named(arm) ??
    named(config.defaults) ??
    named({ model: process.env.LLM_MODEL_ID }) ?? [NO_MODEL]
  );
}

/** Why an agent cannot be scored on these items. */
function refusalOf(
  { retrievesOnly, appliesSolution }: AgentDefinition,
  loaded: LoadedItems,
): string | undefined {
  if (appliesSolution && !loaded.isSolvable && Object.keys(loaded.solutions ?? {}).length === 0)
    return 'these items have no solution for it to apply. Give it coding tasks.';
  return retrievesOnly && loaded.retrievalRefusal;
}

/** Every arm × agent × model, each either a group or a refusal. */
export async function planGroups(
  project: Project,
  arms: ResolvedArm[],
  options: RunOptions,
  loaded: LoadedItems,
) {
  const result: Groups = { groups: [], refused: [], agents: {}, models: {}, warnings: [] };
  const login = options.login ?? false;
  const { source } = loaded;
  const { measuresSystem = false } = sourceOf(loaded).traits;

  /** The model, or why this agent cannot use it. */
  async function modelFor(name: string, agent: InstalledAgent): Promise<Model | string | null> {
    if (name === NO_MODEL) return null;

    const model =
      result.models[name] ??
      (await resolveModel(name, project.config, process.env, { apis: agent.apis, login }));
    if (apiBetween(agent, model)) return model;
    return `it speaks ${agent.apis.join(' or ')}, and "${name}" is served over ${model.apis.join(' or ')}. Give it a provider with that API.`;
  }

  const find = memoize(async (name: string) =>
    findAgent(await agentConfig(project, name), project.root, process.env),
  );
  // Each agent is started to learn its version, so all are started at once. A failure is thrown below, in order.
  await Promise.allSettled(
    arms.flatMap((arm) => agentNames(project, arm, options).map((name) => find(name))),
  );

  for (const arm of arms) {
    for (const agent of agentNames(project, arm, options)) {
      const installed = await find(agent);
      const { config } = installed;
      const refusal = refusalOf(installed.definition, loaded);
      const grant = {
        tools: arm.tools,
        instructions: arm.instructions ?? false,
        toolSearch: arm.toolSearch ?? false,
        effort: arm.effort,
        native: arm.native ? { plugins: [], home: null, personal: arm.personal ?? false } : undefined,
      };
      result.warnings.push(...installed.warnings);

      const names = installed.apis.length === 0 ? [NO_MODEL] : modelNames(project, arm, options);
      for (const name of new Set(names)) {
        const identity = { arm: arm.id, agent, model: name };
        const paired =
          refusal === undefined
            ? pairing(config, grant, { model: name, measuresSystem, login })
            : { refusal };
        if ('refusal' in paired) {
          result.refused.push({ ...identity, reason: paired.refusal });
          continue;
        }

        const model = await modelFor(name, installed);
        if (typeof model === 'string') {
          result.refused.push({ ...identity, reason: model });
          continue;
        }

        if (login) await installed.definition.login?.(process.env);
        const isSystem = installed.definition.dialect === null;
        const planned = isSystem ? await systemFor(project, ['agents', agent], config, source) : config;

        result.groups.push({ ...identity, ...paired });
        result.agents[agent] = { ...planned, version: installed.version };
        if (model) result.models[name] = model;
      }
    }
  }

  if (result.groups.length > 0) return result;
  const reasons = result.refused.map(({ arm, agent, reason }) => `  refused  ${arm} × ${agent}: ${reason}`);
  throw new InputError(['Every combination is refused, so there is nothing to run.', ...reasons].join('\n'));
}
