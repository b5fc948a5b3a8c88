import type { Config } from '../spec/config-schema.js';
import { InputError } from '../spec/input-error.js';
import { APIS } from './apis/table.js';
import { NO_MODEL, OFFLINE_MODEL, type Api, type Model } from './model.js';
import { listPrice } from './price-list.js';
import { FREE } from './price.js';
import { keyOf } from './provider-address.js';
import { candidatesFor, PREFIXES, variableFor, type Candidate, type Search } from './providers.js';
import { vendorOf, VENDORS } from './vendors.js';

const CLOUD_ADDRESS = /^bedrock(-runtime)?\.[\w-]+\.amazonaws\.com$|aiplatform\.googleapis\.com$/;
const CLOUD_MODEL = /^(arn:aws:bedrock|(\w+\.)?anthropic\.claude)|@\d{8}$/;

export interface ResolveOptions {
  /** What the agent speaks, best first. */
  apis: Api[];
  login?: boolean;
}

function cloudError(name: string, sign: string): InputError {
  return new InputError(
    [
      `${sign} points to Bedrock, Vertex or Foundry, whose sign-in the gateway cannot do. Put a proxy such as LiteLLM in front:`,
      '  litellm --host 127.0.0.1 --model bedrock/<model id>    (or vertex_ai/<model id>)',
      'and name it in the configuration:',
      '  "providers": { "proxy": { "api": "anthropic", "baseUrl": "http://127.0.0.1:4000" } },',
      `  "models": { ${JSON.stringify(name)}: { "provider": "proxy" } }`,
    ].join('\n'),
  );
}

function noProviderError(name: string): InputError {
  if (CLOUD_MODEL.test(name)) return cloudError(name, `The model "${name}"`);

  return new InputError(
    [
      `No provider is known for the model "${name}". Give a vendor's full name for it, such as claude-sonnet-4-6,`,
      'or set LLM_BASE_URL and LLM_API_KEY, or add to the configuration:',
      '  "providers": { "local": { "api": "openai-chat", "baseUrl": "http://127.0.0.1:11434/v1" } },',
      `  "models": { ${JSON.stringify(name)}: { "provider": "local" } }`,
    ].join('\n'),
  );
}

function noPriceError(name: string): InputError {
  return new InputError(
    [
      `The model "${name}" has no known price, so the cap could not hold. Add its dollars for a million tokens`,
      'to the configuration (zeros if it is free):',
      `  "models": { ${JSON.stringify(name)}: { "price": { "input": 3, "output": 15, "cacheRead": 0.3 } } }`,
    ].join('\n'),
  );
}

function checkAddress(name: string, { provider }: Candidate, { config, env }: Search): void {
  const url = URL.parse(provider.baseUrl);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError(
      `The base URL of the provider "${provider.name}" must start with http:// or https://.`,
    );
  }
  if (url.username || url.password) {
    throw new InputError(
      `The base URL of the provider "${provider.name}" holds a password, and plans store that URL. Put the key in a variable instead.`,
    );
  }
  if (CLOUD_ADDRESS.test(url.hostname)) throw cloudError(name, `The provider "${provider.name}"`);

  // With these set, the user expects the cloud to be billed and not the vendor.
  const vendor = vendorOf(name);
  const isImplied = provider.baseUrl === vendor?.baseUrl && !config.models[name]?.provider;
  const cloud = vendor?.cloudVariables.find((variable) => /^(1|true|yes|on)$/i.test(env[variable] ?? ''));
  if (isImplied && cloud) throw cloudError(name, cloud);
}

async function resolve(name: string, spoken: Api[], search: Search): Promise<Model> {
  if (name === OFFLINE_MODEL)
    return { name, provider: null, apis: [...new Set([...spoken, ...APIS])], price: FREE };

  // With no API in common the model still resolves, and the planner refuses that pairing alone.
  const candidates = candidatesFor(name, search);
  const chosen = candidates.find(({ apis }) => apis.some((api) => spoken.includes(api))) ?? candidates[0];
  if (!chosen) throw noProviderError(name);
  checkAddress(name, chosen, search);

  const provider = search.login ? { ...chosen.provider, apiKeyEnv: undefined } : chosen.provider;
  if (provider.apiKeyEnv && !keyOf(provider, search.env)) {
    throw new InputError(
      `The model "${name}" needs a key for the provider "${provider.name}". Set ${provider.apiKeyEnv}, or try Assay with "--models offline".`,
    );
  }

  const price = search.config.models[name]?.price ?? (await listPrice(name, provider.baseUrl));
  if (!price) throw noPriceError(name);

  const apis = new Set([...chosen.apis.filter((api) => spoken.includes(api)), ...chosen.apis]);
  return { name, provider, apis: [...apis], price };
}

/** Finds a model's provider and price. It contacts nobody. */
export function resolveModel(
  name: string,
  config: Config,
  env: NodeJS.ProcessEnv,
  options: ResolveOptions,
): Promise<Model> {
  return resolve(name, options.apis, { config, env, role: 'agent', login: options.login ?? false });
}

/** The judge's model: from the configuration, then the environment, then the run. Null when none can judge. */
export async function resolveJudge(
  config: Config,
  env: NodeJS.ProcessEnv,
  runModels: string[],
): Promise<Model | null> {
  const canJudge = (name?: string) => Boolean(name) && name !== OFFLINE_MODEL && name !== NO_MODEL;
  const search: Search = { config, env, role: 'judge', login: false };

  const named = [config.judge.model, env[variableFor(search, 'MODEL_ID') ?? '']].find(canJudge);
  if (named) return resolve(named, APIS, search);

  const first = runModels.find(canJudge);
  return first
    ? resolve(first, APIS, { ...search, role: env.EVAL_JUDGE_BASE_URL ? 'judge' : 'agent' })
    : null;
}

/** Every variable that resolving a model, or calling one, may read. */
export function providerVariables(config: Config): string[] {
  const prefixes = Object.values(PREFIXES).flat();
  const names = [
    ...Object.values(config.providers).flatMap((provider) => provider.apiKeyEnv ?? []),
    ...VENDORS.flatMap((vendor) => [vendor.urlVariable, ...vendor.keyVariables, ...vendor.cloudVariables]),
    ...prefixes.flatMap((prefix) =>
      ['BASE_URL', 'API_KEY', 'MODEL_ID'].map((suffix) => `${prefix}_${suffix}`),
    ),
    ...['https_proxy', 'http_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]),
  ];
  return [...new Set(names)];
}
