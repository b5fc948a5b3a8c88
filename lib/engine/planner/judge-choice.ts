import type { AgentConfig } from '../../domain/config.js';
import type { Plan } from '../../domain/plan.js';
import { findAgent } from '../../runtime/agents/agents.js';
import { definitionOf } from '../../runtime/agents/kinds/table.js';
import type { Callable } from '../../runtime/models/named.js';
import { vendorOf } from '../../runtime/models/providers/vendors.js';
import { judgeName, resolveJudge, resolveModel } from '../../runtime/models/resolve.js';
import type { Project } from '../../storage/project/project.js';

/** The parts of a plan that decide which CLI a judge on the user's login is called through. */
export type RunParts = Pick<Plan, 'groups' | 'agents'>;

export const NO_RUN: RunParts = { groups: [], agents: {} };

/** The CLI whose login can call a model. Undefined when the model is to be called with a key. */
function loginAgentFor({ config }: Project, name: string, run: RunParts): AgentConfig | undefined {
  const { env } = process;
  const asPlanned = ({ kind, command, mounts }: AgentConfig) => ({ kind, command, mounts });

  const own = run.agents[run.groups.find(({ model }) => model === name)?.agent ?? ''];
  if (own && definitionOf(own.kind).login) return asPlanned(own);

  const vendor = vendorOf(name);
  const kind = vendor?.login?.agent;
  if (!kind || config.models[name]?.provider || env.EVAL_JUDGE_BASE_URL) return undefined;

  const agents = Object.values(run.agents);
  const inRun = agents.find((agent) => agent.kind === kind);
  if (inRun) return asPlanned(inRun);

  // A run on one vendor's login may well be judged with another vendor's key.
  const hasKey = vendor.keyVariables.some((variable) => env[variable]);
  return agents.length > 0 && hasKey ? undefined : { kind };
}

/** A model on the user's login, with its CLI. Throws when the CLI or the login is missing. */
export async function resolveLoginModel(
  project: Project,
  name: string,
  run: RunParts,
): Promise<Callable | null> {
  const agent = loginAgentFor(project, name, run);
  if (!agent) return null;

  const { apis, definition } = await findAgent(agent, project.root, process.env);
  await definition.login?.(process.env);
  return { agent, model: await resolveModel(name, project.config, process.env, { apis, login: true }) };
}

/** The judge: the one that the user has named, else the first of `fallbacks`. Null when none can judge. */
export async function chooseJudgeModel(
  project: Project,
  run: RunParts,
  fallbacks: string[],
  login: boolean,
): Promise<Callable | null> {
  const name = judgeName(project.config, process.env, fallbacks);
  const choice = name && login ? await resolveLoginModel(project, name, run) : null;
  if (choice) return choice;

  const model = await resolveJudge(project.config, process.env, fallbacks);
  return model && { model };
}
