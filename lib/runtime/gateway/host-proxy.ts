import dns from 'node:dns/promises';
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { BlockList, connect, isIPv6 } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Dispatcher } from 'undici';
import { matchesHost, portOf, proxyFor, send } from '../../base/network.js';
import { ANY_HOST } from '../../domain/in-place.js';
import type { GatewayOptions } from './contract.js';
import { passableHeaders } from './headers.js';
import { RefusedRequest } from './refusal.js';

/** Loopback, and the link-local addresses at which a cloud gives out the machine's credentials. */
const THIS_MACHINE = new BlockList();
for (const [network, bits] of [
  ['0.0.0.0', 8],
  ['127.0.0.0', 8],
  ['169.254.0.0', 16],
  ['::', 127],
  ['fe80::', 10],
] as const)
  THIS_MACHINE.addSubnet(network, bits, isIPv6(network) ? 'ipv6' : 'ipv4');

const bareHost = ({ hostname }: URL) => hostname.replace(/^\[|\]$/g, '');

/** Where to connect, and the variables that choose a proxy for it. */
interface Destination {
  url: URL;
  env: NodeJS.ProcessEnv;
}

/**
 * Null for a host that is not allowed. A task's host is reached at the address that was checked, since a second
 * look-up could give another.
 */
export async function destinationOf(
  url: URL,
  { allowHosts = [], taskHosts = [], env }: Pick<GatewayOptions, 'allowHosts' | 'taskHosts' | 'env'>,
): Promise<Destination | null> {
  if (allowHosts.some((pattern) => matchesHost(pattern, url))) return { url, env };
  if (!taskHosts.some((pattern) => pattern === ANY_HOST || matchesHost(pattern, url))) return null;

  const found = await dns.lookup(bareHost(url), { all: true }).catch(() => []);
  if (found.some(({ address, family }) => THIS_MACHINE.check(address, family === 6 ? 'ipv6' : 'ipv4')))
    return null;
  // The host's own proxy looks the name up itself, and may know one that is unknown here.
  if (proxyFor(url, env)) return { url, env };

  const chosen = found.find(({ family }) => family === 4) ?? found[0];
  if (!chosen) return null;

  const checked = new URL(url);
  checked.hostname = chosen.family === 6 ? `[${chosen.address}]` : chosen.address;
  return { url: checked, env: {} };
}

/** Passes on a plain HTTP request that names the gateway as its proxy. */
export async function proxyRequest(
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
  options: GatewayOptions,
  signal: AbortSignal,
): Promise<void> {
  const destination = await destinationOf(url, options);
  if (!destination) throw new RefusedRequest(403, `${url.host} is not in sandbox.allowHosts.`);

  const hasBody = 'content-length' in request.headers || 'transfer-encoding' in request.headers;
  const { statusCode, headers, body } = await send(destination.url, destination.env, {
    method: request.method as Dispatcher.HttpMethod,
    headers: { ...passableHeaders(request.headers), host: url.host },
    body: hasBody ? request : null,
    signal,
  });
  await pipeline(body, response.writeHead(statusCode, passableHeaders(headers)));
}

async function connectThrough(proxy: URL, target: URL, signal: AbortSignal): Promise<Duplex> {
  const path = `${target.hostname}:${portOf(target)}`;
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { host: path, ...(proxy.username ? { 'proxy-authorization': `Basic ${login}` } : {}) };
  const request = proxy.protocol === 'https:' ? httpsRequest : httpRequest;

  const asking = request(proxy.origin, { method: 'CONNECT', path, headers, signal, agent: false }).end();
  const [{ statusCode }, socket, head] = (await once(asking, 'connect')) as [IncomingMessage, Duplex, Buffer];
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`The host's proxy answered ${String(statusCode)}.`);
  }

  socket.unshift(head);
  return socket;
}

async function connectTo({ url: target, env }: Destination, signal: AbortSignal): Promise<Duplex> {
  const proxy = proxyFor(target, env);
  if (proxy) return connectThrough(new URL(proxy), target, signal);

  const socket = connect({ host: bareHost(target), port: portOf(target), signal });
  await once(socket, 'connect');
  return socket;
}

/** Answers CONNECT with a tunnel to an allowed host, which lasts until `signal` aborts at the latest. */
export async function tunnel(
  authority: string,
  client: Duplex,
  options: GatewayOptions,
  signal: AbortSignal,
): Promise<void> {
  const answer = (status: string) => `HTTP/1.1 ${status}\r\n\r\n`;
  const target = URL.parse(`https://${authority}`);
  const destination = target && (await destinationOf(target, options));
  if (!destination) {
    client.end(answer('403 Not in sandbox.allowHosts'));
    return;
  }

  try {
    const server = await connectTo(destination, signal);
    client.write(answer('200 Connection Established'));
    await Promise.allSettled([pipeline(client, server, { signal }), pipeline(server, client, { signal })]);
  } catch {
    client.end(answer('502 Bad Gateway'));
  }
}
