import type { Agent as HttpAgent } from 'node:http';
import type { Dispatcher, RequestInit } from 'undici';

/** Long, because a model may think for minutes before or during its reply. Finite, so that a judge cannot hang. */
const LONGEST_SILENCE_MS = 900_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const PRIVATE =
  /^((10|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+)+|0\.0\.0\.0|[^.:]+|\[f[cde].*\]|.*\.(local|lan|internal))$/;

export const PROXY_VARIABLES = ['https_proxy', 'http_proxy', 'no_proxy'].flatMap((name) => [
  name,
  name.toUpperCase(),
]);

/** One dispatcher for each set of proxy settings. All attempts share them, so that connections are reused. */
const dispatchers = new Map<string, Promise<Dispatcher>>();

/** Whether a server is on this machine or its private network. */
export function isLocal({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname) || PRIVATE.test(hostname);
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

/** Whether `host`, `*.domain` or either with `:port` names the URL's server. */
export function matchesHost(pattern: string, url: URL): boolean {
  const [, host = '', port] = /^(.*?)(?::(\d+))?$/.exec(pattern.toLowerCase()) ?? [];
  if (port !== undefined && Number(port) !== portOf(url)) return false;
  return host.startsWith('*.') ? url.hostname.endsWith(host.slice(1)) : url.hostname === host;
}

/** In NO_PROXY, a domain covers its subdomains. */
function isExempt(url: URL, noProxy: string): boolean {
  const domains = noProxy.split(/[\s,]+/).map((entry) => entry.replace(/^\*?\./, ''));
  return domains.some((name) => name === '*' || matchesHost(name, url) || matchesHost(`*.${name}`, url));
}

/** The host's own proxy for a URL, or null to connect directly. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | null {
  const read = (name: string) => env[name] || env[name.toUpperCase()] || '';
  const proxy = read(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');

  if (!proxy || LOOPBACK.test(url.hostname) || isExempt(url, read('no_proxy'))) return null;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** Creates connection pools whose requests time out once the server has been silent for `silenceMs`. */
export async function createDispatcher(env: NodeJS.ProcessEnv, silenceMs: number): Promise<Dispatcher> {
  const { Agent, Pool, ProxyAgent } = await import('undici');
  const timeouts = { headersTimeout: silenceMs, bodyTimeout: silenceMs };

  // The proxy is chosen for each origin, since a redirect can lead to a server with different proxy settings.
  return new Agent({
    factory(origin) {
      const proxy = proxyFor(new URL(origin), env);
      return proxy ? new ProxyAgent({ ...timeouts, uri: proxy }) : new Pool(origin, timeouts);
    },
  });
}

function sharedDispatcher(env: NodeJS.ProcessEnv): Promise<Dispatcher> {
  const settings = Object.fromEntries(PROXY_VARIABLES.map((name) => [name, env[name]]));
  const key = JSON.stringify(settings);
  const dispatcher = dispatchers.get(key) ?? createDispatcher(settings, LONGEST_SILENCE_MS);

  dispatchers.set(key, dispatcher);
  return dispatcher;
}

/** One HTTP request, through the host's proxy if it has one. It follows no redirect. */
export async function send(
  url: URL,
  env: NodeJS.ProcessEnv,
  options: Pick<Dispatcher.RequestOptions, 'method' | 'headers' | 'body'> & { signal: AbortSignal },
): Promise<Dispatcher.ResponseData> {
  const dispatcher = await sharedDispatcher(env);
  return dispatcher.request({ ...options, origin: url.origin, path: url.pathname + url.search });
}

/** `fetch`, through the host's proxy. Node's built-in `fetch` ignores the proxy variables. */
export function proxiedFetch(env: NodeJS.ProcessEnv = process.env): typeof fetch {
  return async (url, init) => {
    const [undici, dispatcher] = await Promise.all([import('undici'), sharedDispatcher(env)]);
    const address = url instanceof Request ? url.url : url;
    return (await undici.fetch(address, { ...(init as RequestInit), dispatcher })) as unknown as Response;
  };
}

/** The host's proxy, for a library that makes its requests with `node:http`. Empty when there is none. */
export async function proxyAgents(
  url: URL,
  env: NodeJS.ProcessEnv,
): Promise<{ httpAgent?: HttpAgent; httpsAgent?: HttpAgent }> {
  const proxy = proxyFor(url, env);
  if (!proxy) return {};

  const { HttpsProxyAgent } = await import('https-proxy-agent');
  const agent = new HttpsProxyAgent(proxy, { keepAlive: true });
  return { httpAgent: agent, httpsAgent: agent };
}
