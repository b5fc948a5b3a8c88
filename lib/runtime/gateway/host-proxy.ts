import { lookup } from 'node:dns/promises';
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

/** A name that is unknown here may still be known to the host's own proxy. */
async function leadsHere(url: URL): Promise<boolean> {
  const found = await lookup(bareHost(url), { all: true }).catch(() => []);
  return found.some(({ address, family }) => THIS_MACHINE.check(address, family === 6 ? 'ipv6' : 'ipv4'));
}

async function isAllowed(url: URL, { allowHosts = [], taskHosts = [] }: GatewayOptions): Promise<boolean> {
  if (allowHosts.some((pattern) => matchesHost(pattern, url))) return true;
  return (
    taskHosts.some((pattern) => pattern === ANY_HOST || matchesHost(pattern, url)) && !(await leadsHere(url))
  );
}

/** Passes on a plain HTTP request that names the gateway as its proxy. */
export async function proxyRequest(
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
  options: GatewayOptions,
  signal: AbortSignal,
): Promise<void> {
  if (!(await isAllowed(url, options)))
    throw new RefusedRequest(403, `${url.host} is not in sandbox.allowHosts.`);

  const hasBody = 'content-length' in request.headers || 'transfer-encoding' in request.headers;
  const { statusCode, headers, body } = await send(url, options.env, {
    method: request.method as Dispatcher.HttpMethod,
    headers: passableHeaders(request.headers),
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

async function connectTo(target: URL, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Duplex> {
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
  if (!target || !(await isAllowed(target, options))) {
    client.end(answer('403 Not in sandbox.allowHosts'));
    return;
  }

  try {
    const server = await connectTo(target, options.env, signal);
    client.write(answer('200 Connection Established'));
    await Promise.allSettled([pipeline(client, server, { signal }), pipeline(server, client, { signal })]);
  } catch {
    client.end(answer('502 Bad Gateway'));
  }
}
