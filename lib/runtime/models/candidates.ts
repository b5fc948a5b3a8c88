import { InputError, messageOf, suggest } from '../../base/input-error.js';
import type { Config } from '../../domain/config.js';
import {
  cloudSchema,
  serverSchema,
  type Api,
  type Provider,
  type ProviderEntry,
} from '../../domain/model.js';
import { APIS } from './apis/table.js';
import { plannedHeaders } from './providers/headers.js';
import type { Apis } from './providers/kind.js';
import { cloudOf, kindOf } from './providers/table.js';
import { openAiApis, vendorOf, VENDORS, type Vendor } from './providers/vendors.js';

/** `AGENT_LLM_*` and `EVAL_JUDGE_*` each fall back to `LLM_*`. */
export const PREFIXES = { agent: ['AGENT_LLM', 'LLM'], judge: ['EVAL_JUDGE', 'LLM'] };

/** The providers that a model may name with no entry in the configuration. */
const BUILT_IN = new Map<string, ProviderEntry>([
  ...serverSchema.options.map((kind): [string, ProviderEntry] => [kind, { kind }]),
  ...cloudSchema.options.map((cloud): [string, ProviderEntry] => [cloud, { cloud }]),
]);

/** A provider that might serve a model. */
export interface Candidate {
  apis: Api[];
  /** Works out its address and key. It is called only for the chosen candidate, so others may lack settings. */
  provider(): Provider;
}

export interface Search {
  config: Config;
  env: NodeJS.ProcessEnv;
  role: keyof typeof PREFIXES;
  login: boolean;
}

const firstSet = (names: string[], env: NodeJS.ProcessEnv) => names.find((name) => env[name]);

/** The first of a role's variables that is set, such as `EVAL_JUDGE_MODEL_ID` and then `LLM_MODEL_ID`. */
export function variableFor({ env, role }: Pick<Search, 'env' | 'role'>, suffix: string): string | undefined {
  return firstSet(
    PREFIXES[role].map((prefix) => `${prefix}_${suffix}`),
    env,
  );
}

function withAddressAndKey(name: string, entry: ProviderEntry, api: Api, env: NodeJS.ProcessEnv) {
  const cloud = cloudOf(entry);
  if (cloud) return cloud.locate(entry, api, env);

  const { baseUrl: usualUrl, keyVariables = [], host } = kindOf({ name, ...entry });
  const baseUrl = entry.baseUrl ?? usualUrl?.(env);
  if (!baseUrl)
    throw new InputError('it has no address. Give it "api" and "baseUrl", or a "kind" or "cloud".');

  // A hosted service always needs its key. A server of the user's own may have none.
  const isService = host?.test(URL.parse(baseUrl)?.hostname ?? '');
  const usualKey = firstSet(keyVariables, env) ?? (isService ? keyVariables[0] : undefined);
  const hasOwnCredential = Object.keys(entry.headers ?? {}).some((header) => /^authorization$/i.test(header));
  return { ...entry, baseUrl, apiKeyEnv: entry.apiKeyEnv ?? (hasOwnCredential ? undefined : usualKey) };
}

function fromEntry(name: string, entry: ProviderEntry, model: string, { config, env }: Search): Candidate {
  const kind = kindOf({ name, ...entry });
  const apis: Apis = entry.api ? [entry.api] : kind.apis(model);

  function provider(): Provider {
    try {
      const whole = withAddressAndKey(name, entry, apis[0], env);
      return { ...whole, name, api: apis[0], headers: plannedHeaders(name, entry) };
    } catch (error) {
      const place = Object.hasOwn(config.providers, name) ? '' : ' under "providers" in the configuration';
      throw new InputError(`The provider "${name}"${place}: ${messageOf(error)}`);
    }
  }
  return { apis, provider };
}

function fromConfig(name: string, model: string, search: Search): Candidate | undefined {
  const { providers } = search.config;
  const entry = Object.hasOwn(providers, name) ? providers[name] : undefined;
  return entry && fromEntry(name, entry, model, search);
}

export function fromVendor(
  vendor: Vendor,
  model: string,
  { env, login }: Pick<Search, 'env' | 'login'>,
): Candidate {
  const { name, keyVariables } = vendor;
  const ownUrl = env[vendor.urlVariable];
  const baseUrl = ownUrl || (login && vendor.login?.baseUrl) || vendor.baseUrl;
  // A server of the user's own may need no key.
  const apiKeyEnv = firstSet(keyVariables, env) ?? (ownUrl ? undefined : keyVariables[0]);

  const apis = ownUrl && vendor.apis.includes('openai-chat') ? openAiApis(model) : vendor.apis;
  return { apis, provider: () => ({ name, api: apis[0], baseUrl, apiKeyEnv }) };
}

/** With one of these variables set, the user expects the cloud to be billed and not the vendor. */
function fromCloudVariable(vendor: Vendor, model: string, search: Search): Candidate | undefined {
  const isOn = ([variable]: [string, unknown]) =>
    /^(1|true|yes|on)$/i.test(search.env[variable]?.trim() ?? '');
  const [variable, cloud] = Object.entries(vendor.cloudVariables).find(isOn) ?? [];
  if (!variable) return undefined;
  if (cloud && !search.login) return fromEntry(cloud, { cloud }, model, search);

  const obstacle = cloud ? 'a cloud, where --login does not apply' : 'a service that Assay cannot sign in to';
  return {
    apis: vendor.apis,
    provider() {
      throw new InputError(
        `${variable} sends "${model}" to ${obstacle}. Unset it, or give the model a "provider" in the configuration: "${vendor.name}" to pay the vendor, or a "cloud" or a proxy such as LiteLLM (see docs/providers.md).`,
      );
    },
  };
}

/**
 * The server that a `*_BASE_URL` variable names. It has Chat Completions, and may have any other API, as LiteLLM does.
 * Preflight finds out which.
 */
function fromVariables(model: string, search: Search): Candidate | undefined {
  const name = variableFor(search, 'BASE_URL');
  if (!name) return undefined;

  const baseUrl = search.env[name] ?? '';
  const [first] = kindOf({ baseUrl }).apis(model);
  const api = first.startsWith('openai') ? first : 'openai-chat';
  return {
    apis: [...new Set([api, ...APIS])],
    provider: () => ({ name, api, baseUrl, apiKeyEnv: variableFor(search, 'API_KEY') }),
  };
}

function fromName(name: string, model: string, search: Search): Candidate {
  const vendor = VENDORS.find((known) => known.name === name);
  const builtIn = BUILT_IN.get(name);
  const found =
    fromConfig(name, model, search) ??
    (vendor && fromVendor(vendor, model, search)) ??
    (builtIn && fromEntry(name, builtIn, model, search));
  if (found) return found;

  const known = [
    ...Object.keys(search.config.providers),
    ...VENDORS.map((known) => known.name),
    ...BUILT_IN.keys(),
  ];
  throw new InputError(
    `The model "${model}" names the unknown provider "${name}".\n${suggest(name, [...new Set(known)], 'providers')}`,
  );
}

/** The providers that might serve a model, most likely first. What the user wrote down comes before the environment. */
export function candidatesFor(model: string, search: Search): Candidate[] {
  const { config, env } = search;
  const chosen = config.models[model]?.provider;
  if (chosen) return [fromName(chosen, model, search)];

  // A cloud's name for Claude, such as `us.anthropic.claude-…`, is still Anthropic's model.
  const vendor = vendorOf(model);
  const maker = vendorOf(model.replace(/^(arn:aws.*|(.*\.)?anthropic\.claude.*)/, 'claude'));
  const configured = vendor && fromConfig(vendor.name, model, search);
  const cloud = maker && fromCloudVariable(maker, model, search);
  const own = configured ?? cloud ?? (vendor && fromVendor(vendor, model, search));

  // A login is sent only to a provider that the user named for it, or to its own vendor.
  if (search.login) return own ? [own] : [];

  const claimed = Object.values(config.models).map((entry) => entry.provider);
  const unclaimed = Object.keys(config.providers).filter((name) => !claimed.includes(name));
  const isNamedByVariable = env[variableFor(search, 'MODEL_ID') ?? ''] === model;
  const isOwnSetUp = cloud ?? (vendor && firstSet([vendor.urlVariable, ...vendor.keyVariables], env));

  const candidates = [
    isNamedByVariable ? fromVariables(model, search) : undefined,
    configured,
    ...unclaimed.map((name) => fromConfig(name, model, search)),
    isOwnSetUp ? own : undefined,
    fromVariables(model, search),
    ...VENDORS.filter(({ urlVariable }) => env[urlVariable]).map((other) => fromVendor(other, model, search)),
    model.includes('/') && env.OPENROUTER_API_KEY ? fromName('openrouter', model, search) : undefined,
    own,
  ];
  return candidates.filter((candidate) => candidate !== undefined);
}
