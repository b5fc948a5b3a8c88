import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { describe, expect, test } from '@jest/globals';
import { proxyFor } from '../../../lib/base/network.js';
import { APIS } from '../../../lib/runtime/models/apis/table.js';
import { scratchFolder } from '../../support/scratch.js';
import { ask, KEY, listen, MODEL, modelAt, open, readAnswer, rig } from './rig.js';

async function fetchFrom(options: RequestOptions, body?: string) {
  const request = httpRequest({ host: '127.0.0.1', method: body ? 'POST' : 'GET', ...options }).end(body);
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return readAnswer(response);
}

describe.each(APIS)('the token over %s', (api) => {
  test('works as the key or in the path, and the provider sees only its own key', async () => {
    const { gateway, provider, call } = await rig(api, () => 'Yes.');
    const bare = `http://127.0.0.1:${String(gateway.port)}`;

    expect((await call()).status).toBe(200);
    expect((await ask(bare, api, { key: gateway.token })).status).toBe(200);
    expect((await ask(bare, api, { key: (await open({})).token })).status).toBe(401);
    expect(provider.requests).toHaveLength(2);
    expect(JSON.stringify(provider.requests)).not.toContain(gateway.token);
  });

  test('opens the planned model in any spelling, and no other', async () => {
    const { call, provider } = await rig(api, () => 'Yes.');

    expect(await call({ model: 'model-b' })).toMatchObject({
      status: 403,
      text: expect.stringContaining(MODEL),
    });
    expect((await call({ model: `${MODEL}-20260101` })).status).toBe(200);
    expect(provider.requests.map(({ model }) => model)).toEqual([MODEL]);
  });
});

test('the token opens no other endpoint, though counting tokens is free', async () => {
  const { gateway, account } = await rig('anthropic', () => 'Unseen.');
  const post = (path: string, body = JSON.stringify({ model: MODEL })) =>
    fetchFrom({ port: gateway.port, path: `/${gateway.token}${path}` }, body);

  for (const path of ['/v1/files', '/v1/messages/batches', '/v1/messages/../files', '/mcp/idx']) {
    expect((await post(path)).status).toBe(404);
  }
  expect((await post('/v1/messages', '{"model":')).status).toBe(400);
  expect((await post('/v1/responses')).text).toContain('is served over anthropic');
  expect((await post('/v1/messages/count_tokens')).text).toContain('input_tokens');
  expect(account.reserved).toEqual([]);
});

test('a stream reaches the agent as it is written', async () => {
  const { call } = await rig('anthropic', () => ({ text: 'Early.', streamMs: 300 }));
  const seen: string[] = [];

  await call({ stream: true, onText: (text) => seen.push(text) });
  expect(seen.find((text) => text.includes('Early.'))).not.toContain('message_stop');
});

test("a login passes the agent's own credential on, and no limit that ChatGPT would refuse", async () => {
  const { call, provider, gateway } = await rig('openai-responses', () => 'Yes.', { login: true, env: {} });

  expect((await call({ key: KEY })).status).toBe(200);
  expect(provider.requests[0]?.maxOutputTokens).toBeUndefined();

  await call({ key: 'an-expired-login' });
  expect(gateway.fault()).toEqual({ kind: 'auth', message: expect.not.stringContaining('an-expired-login') });
});

test('a backend is served on a socket, to the token alone', async () => {
  const socketPath = join(scratchFolder(), 'g.sock');
  const gateway = await open({
    socketPath,
    async serveBackend(server, request, response) {
      response.end(`${server}: ${await readText(request)}`);
    },
  });

  expect(gateway.port).toBeNull();
  expect((await fetchFrom({ socketPath, path: `/${gateway.token}/mcp/idx` }, 'ping')).text).toBe('idx: ping');
  expect((await fetchFrom({ socketPath, path: '/mcp/idx' }, 'ping')).status).toBe(401);
});

describe('as a proxy', () => {
  async function tunnelTo(port: number | null, path: string): Promise<string> {
    const request = httpRequest({ host: '127.0.0.1', port, method: 'CONNECT', path }).end();
    const [{ statusCode }, socket] = (await once(request, 'connect')) as [IncomingMessage, Duplex];
    if (statusCode === 200) socket.write('GET /inside HTTP/1.0\r\n\r\n');
    return `${String(statusCode)} ${await readText(socket)}`;
  }

  /** The host's own proxy, which takes every tunnel to one port and notes where it was meant for. */
  async function hostProxy(port: number) {
    const { server, url } = await listen();
    const targets: string[] = [];

    server.on('connect', (request: IncomingMessage, client: Duplex) => {
      targets.push(request.url ?? '');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.on('error', () => client.destroy());
      client.pipe(connect(port, '127.0.0.1').on('error', () => client.destroy())).pipe(client);
    });
    return { url, targets };
  }

  const site = () => listen((request, response) => response.end(`page ${String(request.url)}`));

  test('it reaches the named hosts and no other', async () => {
    const [named, other] = [await site(), await site()];
    const { port } = await open({ allowHosts: [`127.0.0.1:${named.port}`] });

    expect((await fetchFrom({ port, path: `${named.url}/a?b` })).text).toBe('page /a?b');
    expect((await fetchFrom({ port, path: `${other.url}/a` })).status).toBe(403);
    expect(await tunnelTo(port, `127.0.0.1:${named.port}`)).toMatch(/^200 .*page \/inside$/s);
    expect(await tunnelTo(port, `127.0.0.1:${other.port}`)).toBe('403 ');
  });

  test("a tunnel goes through the host's proxy", async () => {
    const proxy = await hostProxy((await site()).port);
    const { port } = await open({ allowHosts: ['*.example.invalid'], env: { HTTPS_PROXY: proxy.url } });

    expect(await tunnelTo(port, 'www.example.invalid:443')).toContain('page /inside');
    expect(await tunnelTo(port, 'notexample.invalid:443')).toBe('403 ');
    expect(proxy.targets).toEqual(['www.example.invalid:443']);
  });

  test("a model call goes through the host's proxy", async () => {
    const { provider } = await rig('anthropic', () => 'By proxy.');
    const proxy = await hostProxy(provider.port);
    const models = [modelAt('http://models.example.invalid', 'anthropic')];
    const gateway = await open({ models, env: { KEY, http_proxy: proxy.url } });

    expect((await ask(gateway.url, 'anthropic')).text).toContain('By proxy.');
    expect(proxy.targets).toEqual(['models.example.invalid:80']);
  });

  test.each([
    ['https://api.example.com', 'example.com', null],
    ['https://api.example.com', 'other.org, .example.com', null],
    ['https://api.example.com', '*', null],
    ['https://localhost:8443', '', null],
    ['https://api.example.com', 'ample.com,example.com:80', 'http://proxy:3128'],
  ])('%s with NO_PROXY "%s" uses %s', (url, noProxy, proxy) => {
    expect(proxyFor(new URL(url), { HTTPS_PROXY: 'proxy:3128', NO_PROXY: noProxy })).toBe(proxy);
  });
});
