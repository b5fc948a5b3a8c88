import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Dispatcher } from 'undici';
import { matchesHost, portOf, proxyFor, send } from '../../base/network.js';
import type { GatewayOptions } from './contract.js';
import { passableHeaders } from './headers.js';
import { RefusedRequest } from './refusal.js';

function isAllowed(url: URL, { allowHosts = [] }: GatewayOptions): boolean {
  return allowHosts.some((pattern) => matchesHost(pattern, url));
}

/** Passes on a plain HTTP request that names the gateway as its proxy. */
export async function proxyRequest(
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
  options: GatewayOptions,
  signal: AbortSignal,
): Promise<void> {
  if (!isAllowed(url, options)) throw new RefusedRequest(403, `${url.host} is not in sandbox.allowHosts.`);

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

  const socket = connect({ host: target.hostname.replace(/^\[|\]$/g, ''), port: portOf(target), signal });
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
  if (!target || !isAllowed(target, options)) {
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
