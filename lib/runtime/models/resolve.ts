import { InputError } from '../../base/input-error.js';
import { PROXY_VARIABLES } from '../../base/network.js';
import type { Config } from '../../domain/config.js';
import { NO_MODEL, OFFLINE_MODEL, type Api, type Model, type Provider } from '../../domain/model.js';
import { APIS } from './apis/table.js';
import { candidatesFor, PREFIXES, variableFor, type Search } from './candidates.js';
import { listPrice } from './price-list.js';
import { FREE } from './price.js';
import { keyOf } from './providers/request.js';
import { KINDS, TABLE_VARIABLES } from './providers/table.js';
import { VENDORS } from './providers/vendors.js';

const CLOUD_ADDRESSES = {
  bedrock: /^bedrock(-runtime)?\.[\w-]+\.amazonaws\.com$/,
  vertex: /aiplatform\.googleapis\.com$/,
};
/** Anything else is probably a pasted key, which an error must not repeat. */
const VARIABLE_NAME = /^([A-Z_][A-Z\d_]*|[a-z_]+)$/;
const BEDROCK_MODEL = /^(arn:aws:bedrock|([\w-]+\.)?anthropic\.claude)/;

export interface ResolveOptions {
  /** What the agent speaks, best first. */
  apis: Api[];
  login?: boolean;
}

function noProviderError(name: string): InputError {
  const entry = BEDROCK_MODEL.test(name)
    ? '"aws": { "cloud": "bedrock", "region": "us-east-1" }'
    : '"local": { "api": "openai-chat", "baseUrl": "http://127.0.0.1:11434/v1" }';

  return new InputError(
    [
      `No provider is known for the model "${name}". Give a vendor's full name for it, such as claude-sonnet-4-6,`,
      'or set LLM_BASE_URL and LLM_API_KEY, or add to the configuration:',
      `  "providers": { ${entry} }`,
    ].join('\n'),
  );
}

/** The placeholders are invalid JSON on purpose, so that pasting the example cannot set made-up prices. */
function noPriceError(name: string): InputError {
  const blanks = ['input', 'output', 'cacheRead', 'cacheWrite'].map((key) => `"${key}": <dollars>`);

  return new InputError(
    [
      `The model "${name}" has no known price, so the cap could not hold. If that is a short name, such as sonnet,`,
      'give the full one, such as claude-sonnet-4-6. Otherwise add its dollars for a million tokens',
      "to the configuration, from its provider's price page (zeros if it is free):",
      `  "models": { ${JSON.stringify(name)}: { "price": { ${blanks.join(', ')} } } }`,
    ].join('\n'),
  );
}

function checkAddress(provider: Provider): void {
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

  const [cloud] = Object.entries(CLOUD_ADDRESSES).find(([, host]) => host.test(url.hostname)) ?? [];
  if (cloud && !provider.cloud) {
    throw new InputError(
      `The provider "${provider.name}" is at a cloud, which has its own sign-in. Configure it as { "cloud": "${cloud}", "region": "…" }.`,
    );
  }
}

async function resolve(name: string, spoken: Api[], search: Search): Promise<Model> {
  if (name === OFFLINE_MODEL) return { name, provider: null, apis: APIS, price: FREE };

  // With no API in common the model still resolves, and the planner refuses that pairing alone.
  const candidates = candidatesFor(name, search);
  const chosen = candidates.find(({ apis }) => apis.some((api) => spoken.includes(api))) ?? candidates[0];
  if (!chosen) throw noProviderError(name);

  const provider = { ...chosen.provider(), ...(search.login && { apiKeyEnv: undefined }) };
  checkAddress(provider);
  if (provider.apiKeyEnv && !keyOf(provider, search.env)) {
    if (!VARIABLE_NAME.test(provider.apiKeyEnv)) {
      throw new InputError(
        `The provider "${provider.name}" has an "apiKeyEnv" that is no variable's name. Put the key in a variable, and give that name.`,
      );
    }
    throw new InputError(
      `The model "${name}" needs a key for the provider "${provider.name}". Set ${provider.apiKeyEnv}, or try Assay with "--models offline".`,
    );
  }

  const { id, price } = search.config.models[name] ?? {};
  const priced = price ? { price } : await listPrice(id ? [id, name] : [name], provider);
  if (!priced) throw noPriceError(name);

  return { name, id, provider, apis: chosen.apis, ...priced };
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

const canJudge = (name?: string) => Boolean(name) && name !== OFFLINE_MODEL && name !== NO_MODEL;

/** The name of the judge's model: from the configuration, then the environment, then the run. */
export function judgeName(config: Config, env: NodeJS.ProcessEnv, runModels: string[]): string | undefined {
  const fromEnvironment = env[variableFor({ env, role: 'judge' }, 'MODEL_ID') ?? ''];
  return [config.judge.model, fromEnvironment, ...runModels].find(canJudge);
}

/** The judge's model, called with a key. Null when none can judge. */
export async function resolveJudge(
  config: Config,
  env: NodeJS.ProcessEnv,
  runModels: string[],
): Promise<Model | null> {
  const name = judgeName(config, env, runModels);
  const hasOwnSettings = judgeName(config, env, []) !== undefined || Boolean(env.EVAL_JUDGE_BASE_URL);
  const role = hasOwnSettings ? 'judge' : 'agent';
  return name ? resolve(name, APIS, { config, env, role, login: false }) : null;
}

/** Gives a test for the environment variables that resolving a model, or calling one, may read. */
export function isProviderVariable(config: Config): (name: string) => boolean {
  const prefixes = Object.values(PREFIXES).flat();
  const names = new Set([
    ...Object.values(config.providers).flatMap((provider) => provider.apiKeyEnv ?? []),
    ...VENDORS.flatMap(({ urlVariable, keyVariables, cloudVariables }) => [
      urlVariable,
      ...keyVariables,
      ...Object.keys(cloudVariables),
    ]),
    ...prefixes.flatMap((prefix) =>
      ['BASE_URL', 'API_KEY', 'MODEL_ID'].map((suffix) => `${prefix}_${suffix}`),
    ),
    ...TABLE_VARIABLES,
    ...PROXY_VARIABLES,
  ]);
  return (name) => names.has(name) || Object.values(KINDS).some(({ cloud }) => cloud?.variables.test(name));
}
