import type { Dispatcher } from 'undici';

/** A model may think for many minutes before its first byte, or between two, but a judge must not wait for ever. */
const LONGEST_SILENCE_MS = 900_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** By proxy address, and shared by every attempt, so that connections to a provider are reused. */
const dispatchers = new Map<string | null, Promise<Dispatcher>>();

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

/** A pool of connections that gives up on a server once it has been silent for `silenceMs`. */
export async function createDispatcher(proxy: string | null, silenceMs: number): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import('undici');
  const timeouts = { headersTimeout: silenceMs, bodyTimeout: silenceMs };
  return proxy ? new ProxyAgent({ ...timeouts, uri: proxy }) : new Agent(timeouts);
}

export interface Sending extends Pick<Dispatcher.RequestOptions, 'method' | 'headers' | 'body'> {
  signal: AbortSignal;
}

/** One HTTP request, through the host's proxy if it has one. It follows no redirect. */
export async function send(
  url: URL,
  env: NodeJS.ProcessEnv,
  sending: Sending,
): Promise<Dispatcher.ResponseData> {
  const proxy = proxyFor(url, env);
  const dispatcher = dispatchers.get(proxy) ?? createDispatcher(proxy, LONGEST_SILENCE_MS);
  dispatchers.set(proxy, dispatcher);

  return (await dispatcher).request({ ...sending, origin: url.origin, path: url.pathname + url.search });
}
