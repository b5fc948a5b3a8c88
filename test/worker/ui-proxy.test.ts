import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it } from '@jest/globals';
import { listenForOwner } from '../../lib/base/owner-only.js';
import { uiProxy } from '../../worker/front/ui-proxy.js';
import { startHttpServer } from '../support/http-server.js';
import { atEnd } from '../support/scratch.js';

const link = { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' };

/** Sends one request through the proxy, and tells how it was answered and whether it reached the UI. */
async function ask(line: string, headers: Record<string, string>) {
  const ui = await startHttpServer((_request, response) => response.end('page'));
  const proxy = await listenForOwner(uiProxy(Number(new URL(ui.url).port)));
  atEnd(() => proxy.close());

  const [method, path] = line.split(' ');
  const { port } = proxy.address() as AddressInfo;
  const asking = request({ host: '127.0.0.1', port, method, path, headers, agent: false }).end();
  const [reply] = (await once(asking, 'response')) as [IncomingMessage];
  return { status: reply.resume().statusCode, reached: ui.requests.length };
}

it.each([
  ['a script', 'GET /api/v1/namespaces', {}],
  ['a typed address', 'GET /', { host: 'localhost:8233', 'sec-fetch-site': 'none' }],
  ['a tunnel', 'POST /api/v1/x', { host: '[::1]:9000', origin: 'http://[::1]:9000' }],
  ['its own page', 'POST /api/v1/x', { 'sec-fetch-site': 'same-origin' }],
  ['a link on another page', 'GET /namespaces/default/workflows/first', link],
])('serves the UI to %s', async (_name, line, headers) => {
  expect(await ask(line, headers)).toEqual({ status: 200, reached: 1 });
});

it.each([
  ['a name that points at loopback', 'GET /', { host: 'site.example:8233', 'sec-fetch-site': 'same-origin' }],
  ['a name that only begins like loopback', 'GET /', { host: '127.0.0.1.site.example' }],
  ['a page on another port', 'GET /api/v1/namespaces', { 'sec-fetch-site': 'same-site' }],
  ["another site's form", 'POST /namespaces/default', link],
  ["another site's frame", 'GET /', { ...link, 'sec-fetch-dest': 'iframe' }],
  ['a link to what is no page', 'GET /render?content=x', link],
  ['an old browser on another site', 'POST /api/v1/x', { origin: 'http://site.example' }],
  ['a sandboxed page', 'POST /api/v1/x', { origin: 'null' }],
])('refuses %s', async (_name, line, headers) => {
  expect(await ask(line, headers)).toEqual({ status: 403, reached: 0 });
});
