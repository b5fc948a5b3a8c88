import { installedKinds } from '../agents/agents.js';
import { definitionOf } from '../agents/kinds/table.js';
import { OFFLINE_MODEL } from '../models/model.js';
import { VENDORS } from '../models/vendors.js';
import { CONFIG_VERSION } from '../spec/config-schema.js';

const FALLBACK_AGENT = 'api';
const STARTER_BUDGET_USD = 10;
/** A mid-priced model of each vendor. */
const STARTER_MODELS: Record<string, string> = {
  anthropic: 'claude-sonnet-4-6',
  openai: 'gpt-5',
  gemini: 'gemini-2.5-pro',
};

export interface Starter {
  agent: string;
  model: string;
  /** Why this agent and this model. */
  notes: string[];
}

/** A model that the environment can pay for, over an API that the agent speaks. */
function modelFor(agent: string, env: NodeJS.ProcessEnv): string | undefined {
  const payable = VENDORS.filter(({ keyVariables }) => keyVariables.some((variable) => env[variable]));
  const [vendor] = definitionOf(agent).apis.flatMap((api) =>
    payable.filter(({ apis }) => apis.includes(api)),
  );

  return env.LLM_MODEL_ID || (vendor && STARTER_MODELS[vendor.name]);
}

/** An agent and a model that can run here as things are. It starts no program and contacts nobody. */
export function chooseStarter(env: NodeJS.ProcessEnv): Starter {
  const installed = installedKinds(env).filter((kind) => definitionOf(kind).cli !== undefined);
  const agent = installed.find((kind) => modelFor(kind, env)) ?? installed[0] ?? FALLBACK_AGENT;
  const model = modelFor(agent, env) ?? OFFLINE_MODEL;

  const agentNote =
    installed.length > 0
      ? `The agent is ${agent}, which is on PATH.`
      : `No agent is on PATH, so the agent is ${agent}, Assay's own tool loop.`;
  const modelNote =
    model === OFFLINE_MODEL
      ? `No key for it is set, so the model is ${model}: a free keyword policy, not a language model. For a real one, set its key and change "defaults.models".`
      : `The model is ${model}, and a run stops at $${STARTER_BUDGET_USD}.`;

  return { agent, model, notes: [agentNote, modelNote] };
}

export function starterConfig({ agent, model }: Starter, schema: string): object {
  return {
    $schema: schema,
    version: CONFIG_VERSION,
    defaults: {
      agents: [agent],
      models: [model],
      _reps: 'One repetition makes the first run quick. Use 3 or more before you act on a verdict.',
      reps: 1,
      budgetUsd: STARTER_BUDGET_USD,
    },
    _arms: 'With no "arms", a run compares text search (grep), an index (bm25) and both (hybrid).',
  };
}
