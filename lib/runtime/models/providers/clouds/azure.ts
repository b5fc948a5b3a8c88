import { bearer } from '../../apis/openai.js';
import type { Cloud } from '../kind.js';
import { appendPath, firstSet, lazily, missing, segment, setting } from './shared.js';

/** A resource serves Claude and OpenAI's APIs under different paths, with different keys and scopes. */
const SERVICES = {
  anthropic: {
    domain: 'services.ai.azure.com',
    urlVariable: 'ANTHROPIC_FOUNDRY_BASE_URL',
    keyVariable: 'ANTHROPIC_FOUNDRY_API_KEY',
    keyHeader: 'x-api-key',
    scope: 'https://ai.azure.com/.default',
  },
  openai: {
    domain: 'openai.azure.com',
    urlVariable: 'AZURE_OPENAI_ENDPOINT',
    keyVariable: 'AZURE_OPENAI_API_KEY',
    keyHeader: 'api-key',
    scope: 'https://cognitiveservices.azure.com/.default',
  },
};

const serviceOf = (api: string) => (api === 'anthropic' ? SERVICES.anthropic : SERVICES.openai);

/** The library keeps each scope's token, and renews it before it expires. */
const tokens = lazily(async () => {
  const { DefaultAzureCredential, getBearerTokenProvider } = await import('@azure/identity');
  const credential = new DefaultAzureCredential();
  const scopes = Object.values(SERVICES).map(({ scope }) => scope);
  return new Map(scopes.map((scope) => [scope, getBearerTokenProvider(credential, scope)]));
});

export const azure: Cloud = {
  variables: /^(AZURE_|IDENTITY_|MSI_|ANTHROPIC_FOUNDRY_)/,

  locate(entry, api, env) {
    const { domain, urlVariable, keyVariable } = serviceOf(api);
    const ownUrl = entry.resource ? entry.baseUrl : setting(entry.baseUrl, env, urlVariable);
    const resource = () =>
      setting(entry.resource, env, 'ANTHROPIC_FOUNDRY_RESOURCE') ??
      missing('resource', 'my-resource', urlVariable);

    return {
      ...entry,
      // The portal shows a resource's address with either service's path, or with none.
      baseUrl: ownUrl?.replace(/(\/(openai|anthropic)(\/v1)?)?\/*$/, '') ?? `https://${resource()}.${domain}`,
      apiKeyEnv: entry.apiKeyEnv ?? firstSet(env, keyVariable),
    };
  },

  address({ api, model, path, query, headers, body }, { baseUrl, apiVersion }) {
    const request = { method: 'POST' as const, headers, body };
    if (api === 'anthropic') {
      const url = appendPath(baseUrl, `/anthropic${path}`);
      url.search = query.toString();
      return { ...request, url };
    }
    if (!apiVersion) return { ...request, url: appendPath(baseUrl, `/openai${path}`) };

    // The dated API has the deployment in the path of Chat Completions.
    const deployment = api === 'openai-chat' ? `/deployments/${segment(model)}` : '';
    const url = appendPath(
      baseUrl,
      path.replace(/^\/v1/, () => `/openai${deployment}`),
    );
    url.searchParams.set('api-version', apiVersion);
    return { ...request, url };
  },

  async signIn(_request, { api }, key) {
    const { keyHeader, scope } = serviceOf(api);
    return key ? { [keyHeader]: key } : bearer((await (await tokens()).get(scope)?.()) ?? '');
  },

  fixes: {
    credentials:
      'Set AZURE_OPENAI_API_KEY, or ANTHROPIC_FOUNDRY_API_KEY for Claude, or run "az login" as an identity that may call the resource',
    address: 'Correct its "resource" or its "baseUrl"',
    model: 'Give the model the name of its deployment as "id", or correct the provider\'s "resource"',
  },
};
