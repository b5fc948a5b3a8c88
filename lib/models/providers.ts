import type { Config } from '../spec/config-schema.js';
import { InputError, suggest } from '../spec/input-error.js';
import { APIS } from './apis/table.js';
import type { Api, Model } from './model.js';
import { vendorOf, VENDORS, type Vendor } from './vendors.js';

/** `AGENT_LLM_*` and `EVAL_JUDGE_*` each fall back to `LLM_*`. */
export const PREFIXES = { agent: ['AGENT_LLM', 'LLM'], judge: ['EVAL_JUDGE', 'LLM'] };

/** A provider that might serve a model. */
export interface Candidate {
  provider: NonNullable<Model['provider']>;
  apis: Api[];
}

export interface Search {
  config: Config;
  env: NodeJS.ProcessEnv;
  role: keyof typeof PREFIXES;
  login: boolean;
}

/** The first of a role's variables that is set, such as `EVAL_JUDGE_MODEL_ID` and then `LLM_MODEL_ID`. */
export function variableFor({ env, role }: Pick<Search, 'env' | 'role'>, suffix: string): string | undefined {
  return PREFIXES[role].map((prefix) => `${prefix}_${suffix}`).find((name) => env[name]);
}

function fromConfig(name: string, { config }: Search): Candidate | undefined {
  const provider = Object.hasOwn(config.providers, name) ? config.providers[name] : undefined;
  return provider && { provider: { name, ...provider }, apis: [provider.api] };
}

function fromVendor(vendor: Vendor, { env, login }: Search): Candidate {
  const { name, apis, keyVariables } = vendor;
  const ownUrl = env[vendor.urlVariable];
  const baseUrl = ownUrl || (login && vendor.loginUrl) || vendor.baseUrl;
  // A server of the user's own may need no key.
  const apiKeyEnv = keyVariables.find((variable) => env[variable]) ?? (ownUrl ? undefined : keyVariables[0]);

  // Most servers that stand in for OpenAI have only Chat Completions, which is last in its list.
  return { provider: { name, api: apis[0], baseUrl, apiKeyEnv }, apis: ownUrl ? apis.toReversed() : apis };
}

/** Such a server has Chat Completions, and is taken to have any other API that an agent needs, as LiteLLM does. */
function fromVariables(search: Search): Candidate | undefined {
  const urlVariable = variableFor(search, 'BASE_URL');
  if (!urlVariable) return undefined;

  const baseUrl = search.env[urlVariable] ?? '';
  return {
    provider: { name: urlVariable, api: 'openai-chat', baseUrl, apiKeyEnv: variableFor(search, 'API_KEY') },
    apis: [...new Set<Api>(['openai-chat', ...APIS])],
  };
}

function named(name: string, model: string, search: Search): Candidate {
  const vendor = VENDORS.find((known) => known.name === name);
  const found = fromConfig(name, search) ?? (vendor && fromVendor(vendor, search));
  if (found) return found;

  const known = new Set([...Object.keys(search.config.providers), ...VENDORS.map((known) => known.name)]);
  throw new InputError(
    `The model "${model}" names the unknown provider "${name}".\n${suggest(name, [...known], 'providers')}`,
  );
}

/** The providers that might serve a model, most likely first. What the user wrote down comes before the environment. */
export function candidatesFor(model: string, search: Search): Candidate[] {
  const { config, env } = search;
  const chosen = config.models[model]?.provider;
  if (chosen) return [named(chosen, model, search)];

  // A login goes only where the user has sent it by name, or to its own vendor.
  const vendor = vendorOf(model);
  const own = vendor && named(vendor.name, model, search);
  if (search.login) return own ? [own] : [];

  const claimed = Object.values(config.models).map((entry) => entry.provider);
  const unclaimed = Object.keys(config.providers).filter((name) => !claimed.includes(name));
  const isNamedByVariable = env[variableFor(search, 'MODEL_ID') ?? ''] === model;
  const isOwnSetUp =
    own && (own.provider.name in config.providers || !own.provider.apiKeyEnv || env[own.provider.apiKeyEnv]);

  const candidates = [
    isNamedByVariable ? fromVariables(search) : undefined,
    own && own.provider.name in config.providers ? own : undefined,
    ...unclaimed.map((name) => fromConfig(name, search)),
    isOwnSetUp ? own : undefined,
    fromVariables(search),
    ...VENDORS.filter(({ urlVariable }) => env[urlVariable]).map((other) => fromVendor(other, search)),
    own,
  ];
  return candidates.filter((candidate) => candidate !== undefined);
}
