import { pick } from 'es-toolkit';
import * as jsonc from 'jsonc-parser';
import { InputError } from '../../base/input-error.js';
import { objectOf } from '../../base/json.js';
import { CONFIG_VERSION } from '../../domain/config.js';
import { OFFLINE_MODEL } from '../../domain/model.js';
import { installedClis } from '../../runtime/agents/agents.js';
import { definitionOf } from '../../runtime/agents/kinds/table.js';
import { VENDORS, type Vendor } from '../../runtime/models/providers/vendors.js';
import { DEFAULT_TASK_SET } from '../../sources/tasks/sets.js';
import { shippedConfig } from '../../storage/project/shipped.js';
import { newestListed } from './starter-model.js';

const FORMAT = { formattingOptions: { insertSpaces: true, tabSize: 2 } };
const FALLBACK_AGENT = 'api';
/** About enough for a hundred tasks under two arms. A paid run shows its cap, and asks, before it spends. */
const STARTER_BUDGET_USD = 100;

/** Marks a model that `init` chose for want of a key, which it may therefore change. */
const AWAITING_KEY =
  'No key was set. Once one is, "assay init" chooses a real model, unless you delete this line.';

export interface Starter {
  agent: string;
  model: string;
  /** Why this agent and this model. */
  notes: string[];
}

/** A vendor that the environment has a key for, and whose API the agent speaks. */
function vendorFor(agent: string, env: NodeJS.ProcessEnv): Vendor | undefined {
  const payable = VENDORS.filter(({ keyVariables }) => keyVariables.some((variable) => env[variable]));
  return definitionOf(agent).apis.flatMap((api) => payable.filter(({ apis }) => apis.includes(api)))[0];
}

async function modelFor(agent: string, env: NodeJS.ProcessEnv): Promise<{ model: string; caveat?: string }> {
  const vendor = vendorFor(agent, env);
  if (env.LLM_MODEL_ID) return { model: env.LLM_MODEL_ID };
  if (!vendor) {
    const caveat =
      env.LLM_BASE_URL && 'To use the server at LLM_BASE_URL, put one of its models in "defaults.models".';
    return { model: OFFLINE_MODEL, caveat };
  }

  const fallback = (reason: string) => ({
    model: vendor.starter.fallback,
    caveat: `${reason} "assay models" checks this model.`,
  });

  try {
    const model = await newestListed(vendor, env);
    return model ? { model } : fallback(`The provider "${vendor.name}" gave no list to choose a model from.`);
  } catch (error) {
    if (error instanceof InputError) return fallback(error.message);
    throw error;
  }
}

/** An agent and a model that can run here as things are. It asks the provider for its list of models, which is free. */
export async function chooseStarter(env: NodeJS.ProcessEnv): Promise<Starter> {
  const installed = installedClis(env);
  const agent =
    installed.find((kind) => env.LLM_MODEL_ID || vendorFor(kind, env)) ?? installed[0] ?? FALLBACK_AGENT;
  const { model, caveat } = await modelFor(agent, env);

  const agentNote =
    installed.length > 0
      ? `The agent is ${agent}, which is on PATH.`
      : `No agent is on PATH, so the agent is ${agent}, Assay's own tool loop.`;
  const modelNote =
    model === OFFLINE_MODEL
      ? `No key for it is set, so the model is ${model}: a free keyword policy, not a language model. For a real one, set its key and run "assay init" again.`
      : `The model is ${model}, and a run stops at $${STARTER_BUDGET_USD}: "defaults.budgetUsd" changes that.`;

  return { agent, model, notes: [agentNote, modelNote, ...(caveat ? [caveat] : [])] };
}

export function starterConfig({ agent, model }: Starter, schema: string, environment?: object): object {
  return {
    $schema: schema,
    version: CONFIG_VERSION,
    defaults: {
      agents: [agent],
      _models: model === OFFLINE_MODEL ? AWAITING_KEY : undefined,
      models: [model],
      _set: '"assay generate --tasks 100" makes this set. Until then a run takes the questions.',
      set: DEFAULT_TASK_SET,
      _reps: 'More items decide sooner than more repetitions. Raise this when the set cannot grow.',
      reps: 1,
      budgetUsd: STARTER_BUDGET_USD,
    },
    _arms: 'A run compares the others with the first, from which --against and ablate make their arms.',
    arms: {
      native: { label: 'The agent as shipped, with the whole set-up', native: true },
      ...pick(shippedConfig().arms ?? {}, ['grep', 'bm25']),
    },
    environment,
  };
}

/** A configuration's text with the starter's agent and model. Null unless `init` wrote it and it still awaits a key. */
export function withStarter(text: string, { agent, model }: Starter): string | null {
  const defaults = objectOf(objectOf(jsonc.parse(text)).defaults);
  if (defaults._models !== AWAITING_KEY) return null;

  const changes = Object.entries({ _models: undefined, agents: [agent], models: [model] });
  return changes.reduce(
    (edited, [key, value]) =>
      jsonc.applyEdits(edited, jsonc.modify(edited, ['defaults', key], value, FORMAT)),
    text,
  );
}
