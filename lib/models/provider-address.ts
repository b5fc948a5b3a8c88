import { CODECS } from './apis/table.js';
import type { Api, Provider } from './model.js';

/** Anthropic's SDK sends this variable as a bearer token, where it sends a key as `x-api-key`. */
export const BEARER_VARIABLE = 'ANTHROPIC_AUTH_TOKEN';

/** Anything shorter is a placeholder, and hiding it would mangle the text around it. */
const SHORTEST_SECRET = 4;

/** Where a codec's path is at a provider. OpenAI's SDK has the version in its base URL; the others add it. */
export function urlAt(provider: Provider, api: Api, path: string): URL {
  const url = new URL(provider.baseUrl);
  const base = url.pathname.replace(/\/+$/, '');

  url.pathname = api.startsWith('openai')
    ? base + path.replace(/^\/v1/, '')
    : base.replace(/\/v1(beta)?$/, '') + path;
  return url;
}

/** Empty when the provider needs none, or it is not set. */
export function keyOf(provider: Provider | null, env: NodeJS.ProcessEnv): string {
  return provider?.apiKeyEnv ? (env[provider.apiKeyEnv] ?? '').trim() : '';
}

export function keyHeaders(provider: Provider, api: Api, key: string): Record<string, string> {
  if (!key) return {};
  if (provider.apiKeyEnv === BEARER_VARIABLE) return { authorization: `Bearer ${key}` };
  return CODECS[api].calling.headers(key);
}

export function withoutKey(text: string, key: string): string {
  return key.length < SHORTEST_SECRET ? text : text.replaceAll(key, '[key]');
}
