import { objectOf } from '../../../base/json.js';
import {
  serverSchema,
  type Api,
  type CloudName,
  type Provider,
  type ServerName,
} from '../../../domain/model.js';
import { azure } from './clouds/azure.js';
import { bedrock } from './clouds/bedrock.js';
import { vertex } from './clouds/vertex.js';
import type { Apis, Cloud, ProviderKind } from './kind.js';
import { isClaude, openAiApis, VENDORS, type Vendor } from './vendors.js';

const SERVER_APIS: Apis = ['openai-chat', 'anthropic', 'openai-responses'];

/** One `name: value` on each line. */
function headerLines(text = ''): Record<string, string> {
  const lines = [...text.matchAll(/^([^:\n]+):(.*)$/gm)];
  return Object.fromEntries(lines.map(([, name = '', value = '']) => [name.trim(), value.trim()]));
}

function anthropicHeaders(env: NodeJS.ProcessEnv, api: Api): Record<string, string> {
  return api === 'anthropic' ? headerLines(env.ANTHROPIC_CUSTOM_HEADERS) : {};
}

/** `OLLAMA_HOST` may leave out its scheme, its host or its port. */
function ollamaUrl({ OLLAMA_HOST: given = '' }: NodeJS.ProcessEnv): string {
  if (given.includes('://')) return `${given.replace(/\/+$/, '')}/v1`;

  const [, host, port] = /^(.*?)(:\d+)?$/.exec(given) ?? [];
  return `http://${host && host !== '0.0.0.0' ? host : '127.0.0.1'}${port ?? ':11434'}/v1`;
}

/** Any server that Assay knows nothing more about. */
const COMPATIBLE: ProviderKind = { apis: () => ['openai-chat'], takesTier: true };

export const KINDS: Record<Vendor['name'] | ServerName | CloudName, ProviderKind> = {
  anthropic: {
    apis: () => ['anthropic'],
    host: /^api\.anthropic\.com$/,
    sdkHeaders: anthropicHeaders,
    takesTier: true,
  },
  openai: {
    apis: openAiApis,
    host: /(^|\.)api\.openai\.com$/,
    sdkHeaders: (env) => ({
      'openai-organization': env.OPENAI_ORG_ID,
      'openai-project': env.OPENAI_PROJECT_ID,
      ...headerLines(env.OPENAI_CUSTOM_HEADERS),
    }),
    limitField: 'max_completion_tokens',
    takesTier: true,
  },
  gemini: { apis: () => ['gemini'], host: /^generativelanguage\.googleapis\.com$/ },

  openrouter: {
    apis: () => SERVER_APIS,
    host: /(^|\.)openrouter\.ai$/,
    baseUrl: () => 'https://openrouter.ai/api/v1',
    keyVariables: ['OPENROUTER_API_KEY'],
    takesBearer: true,
    priceFields: (body, { input, output, request = 0 }) => ({
      provider: { ...objectOf(body.provider), max_price: { prompt: input, completion: output, request } },
    }),
    isRouter: true,
    inspection: { request: () => ({ path: '/v1/key' }) },
    priceList: 'openrouter',
  },
  ollama: {
    apis: () => SERVER_APIS,
    owner: 'library',
    baseUrl: ollamaUrl,
    keyVariables: ['OLLAMA_API_KEY'],
    takesBearer: true,
    shortensPrompts: true,
    hidesCutOff: true,
    addModel: (model) => `Run "ollama pull ${model}"`,
    inspection: {
      request: (model) => ({ path: '/api/show', body: { model } }),
      toolsProblem: ({ capabilities }) =>
        Array.isArray(capabilities) && !capabilities.includes('tools')
          ? 'Ollama gives it no tools. Choose a model whose capabilities in "ollama show" include them'
          : null,
    },
    caution:
      'Ollama shortens a prompt that is longer than its context, and does not say so. Start it with an OLLAMA_CONTEXT_LENGTH that holds your longest conversation.',
  },
  vllm: {
    apis: () => SERVER_APIS,
    owner: 'vllm',
    baseUrl: () => 'http://127.0.0.1:8000/v1',
    keyVariables: ['VLLM_API_KEY'],
    takesBearer: true,
    addModel: (model) => `Start vLLM with "--served-model-name ${model}"`,
  },
  'llama.cpp': {
    apis: () => SERVER_APIS,
    owner: 'llamacpp',
    baseUrl: () => 'http://127.0.0.1:8080/v1',
    keyVariables: ['LLAMA_API_KEY'],
    takesBearer: true,
    hidesCutOff: true,
    inspection: {
      request: () => ({ path: '/props' }),
      toolsProblem: ({ chat_template_caps: template }) =>
        objectOf(template).supports_tools === false
          ? 'its chat template leaves tools out of the prompt. Start llama-server with a --chat-template-file that has them'
          : null,
    },
  },

  bedrock: {
    apis: (model) => (isClaude(model) || model.startsWith('arn:') ? ['anthropic'] : openAiApis(model)),
    sdkHeaders: anthropicHeaders,
    limitField: 'max_completion_tokens',
    priceList: 'aws',
    cloud: bedrock,
  },
  vertex: {
    apis: (model) => [isClaude(model) ? 'anthropic' : 'gemini'],
    sdkHeaders: anthropicHeaders,
    priceList: 'google',
    cloud: vertex,
  },
  azure: {
    apis: (model) => (isClaude(model) ? ['anthropic'] : openAiApis(model)),
    host: /\.azure\.com$/,
    sdkHeaders: anthropicHeaders,
    limitField: 'max_completion_tokens',
    priceList: 'azure',
    cloud: azure,
  },
};

/** A reply with one of these headers came through a router, even though the provider is not configured as one. */
export const ROUTER_HEADER = /^(x-(litellm|portkey|bifrost|vercel-ai)|helicone|cf-aig)-/;

/** The variables that the table reads, beside those of the vendors and the clouds. */
export const TABLE_VARIABLES = [
  'ANTHROPIC_CUSTOM_HEADERS',
  'OPENAI_ORG_ID',
  'OPENAI_PROJECT_ID',
  'OPENAI_CUSTOM_HEADERS',
  'OLLAMA_HOST',
  ...Object.values(KINDS).flatMap(({ keyVariables = [] }) => keyVariables),
];

/** A provider's kind: as it is declared, else by its address, else by its name. */
export function kindOf(provider: Partial<Provider> | null): ProviderKind {
  const declared = provider?.cloud ?? provider?.kind;
  if (declared) return KINDS[declared];

  const hostname = URL.parse(provider?.baseUrl ?? '')?.hostname ?? '';
  const named = serverSchema.safeParse(provider?.name).data;
  return Object.values(KINDS).find(({ host }) => host?.test(hostname)) ?? (named ? KINDS[named] : COMPATIBLE);
}

/** The provider's cloud, only if it sets `cloud`. A cloud's addressing and sign-in are never inferred from a URL. */
export function cloudOf(provider: Pick<Provider, 'cloud'>): Cloud | undefined {
  return provider.cloud && KINDS[provider.cloud].cloud;
}

/**
 * The headers that a vendor's SDK takes from the environment. An SDK sends them to any base URL, so they also apply to
 * a provider that has the vendor's name and another address.
 */
export function sdkHeadersOf(provider: Provider, api: Api, env: NodeJS.ProcessEnv) {
  const vendor = VENDORS.find(({ name }) => name === provider.name);
  const kind = vendor && !provider.cloud ? KINDS[vendor.name] : kindOf(provider);
  return kind.sdkHeaders?.(env, api) ?? {};
}
