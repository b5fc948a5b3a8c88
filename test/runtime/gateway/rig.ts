import { once } from 'node:events';
import { createServer, request as httpRequest, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { JsonObject } from '../../../lib/base/json.js';
import type { Api, Model, Price } from '../../../lib/domain/model.js';
import type { Nano } from '../../../lib/domain/money.js';
import {
  CapReached,
  type Exchange,
  type ModelCall,
  type SpendingAccount,
} from '../../../lib/domain/spending-account.js';
import type { Gateway, GatewayOptions } from '../../../lib/runtime/gateway/contract.js';
import { openGateway } from '../../../lib/runtime/gateway/gateway.js';
import { formatEvent } from '../../../lib/runtime/models/apis/route.js';
import { APIS, CODECS } from '../../../lib/runtime/models/apis/table.js';
import { startProvider, type Script } from '../../support/provider.js';
import { atEnd } from '../../support/scratch.js';

export const KEY = 'sk-the-real-provider-key';
export const MODEL = 'model-a';
export const PRICE: Price = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75, cacheWrite1h: 6 };
export const NOTHING = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

/** Every API, streamed and not. */
export const WAYS = APIS.flatMap((api) => [true, false].map((stream) => ({ api, stream })));

/** A purse in memory, which refuses what does not fit at once. */
export class TestAccount implements SpendingAccount {
  committed: Nano = 0;
  readonly reserved: Nano[] = [];
  readonly settled: { call: ModelCall; exchange: Exchange }[] = [];

  constructor(private readonly cap: Nano = Infinity) {}

  reserve(asked: Nano, _model?: string, _signal?: AbortSignal, least = asked) {
    if (this.committed + least > this.cap) return Promise.reject(new CapReached('The cap is reached.'));

    const worstCase = Math.min(asked, this.cap - this.committed);
    this.committed += worstCase;
    this.reserved.push(worstCase);

    return Promise.resolve({
      partial: worstCase < asked ? worstCase : undefined,
      settle: (call: ModelCall, exchange: Exchange) => {
        this.committed += (call.cost ?? worstCase) - worstCase;
        this.settled.push({ call, exchange });
        return Promise.resolve();
      },
    });
  }
}

export async function open(options: Partial<GatewayOptions>): Promise<Gateway & { url: string }> {
  const defaults = { models: [], maxOutputTokens: 2000, account: new TestAccount(), env: { KEY } };
  const gateway = await openGateway({ ...defaults, ...options });
  atEnd(() => gateway.close());
  return { ...gateway, url: gateway.baseUrl(gateway.port ?? 0) };
}

export interface Answer {
  status: number;
  text: string;
  /** The connection broke before the response was whole. */
  isBroken: boolean;
}

export async function readAnswer(
  response: IncomingMessage,
  onText?: (text: string) => void,
): Promise<Answer> {
  const answer = { status: response.statusCode ?? 0, text: '', isBroken: false };
  try {
    for await (const piece of response.setEncoding('utf8') as AsyncIterable<string>) {
      answer.text += piece;
      onText?.(answer.text);
    }
  } catch {
    answer.isBroken = true;
  }
  return answer;
}

export interface Asking {
  stream?: boolean;
  model?: string;
  key?: string;
  prompt?: string;
  /** Laid over the request's body. */
  fields?: JsonObject;
  signal?: AbortSignal;
  onText?: (text: string) => void;
}

/** Makes one call as an agent would, and gives the response as it came. */
export function ask(url: string, api: Api, asking: Asking = {}): Promise<Answer> {
  const { stream = false, model = MODEL, key = 'unused', prompt = 'Hello', signal } = asking;
  const { calling } = CODECS[api];
  const tools = [{ name: 'Grep', description: '', parameters: { type: 'object' } }];
  const written = calling.writeRequest({ model, messages: [{ role: 'user', text: prompt }], tools });
  const body = { ...written, ...(api === 'gemini' ? {} : { stream }), ...asking.fields };
  const path = calling
    .path(model)
    .replace(':generateContent', stream ? ':streamGenerateContent?alt=sse' : '$&');

  return new Promise((resolve) => {
    httpRequest(url + path, { method: 'POST', headers: calling.headers(key), signal })
      .on('response', (response) => resolve(readAnswer(response, asking.onText)))
      .on('error', () => resolve({ status: 0, text: '', isBroken: true }))
      .end(JSON.stringify(body));
  });
}

export function modelAt(baseUrl: string, api: Api, price = PRICE): Model {
  const provider = { name: 'scripted', api, baseUrl: `${baseUrl}/v1`, apiKeyEnv: 'KEY' };
  return { name: MODEL, provider, apis: [api], price };
}

/** A gateway in front of a scripted provider. */
export async function rig(
  api: Api,
  script: Script,
  options: Partial<GatewayOptions> & { cap?: Nano; price?: Price } = {},
) {
  const { cap, price = PRICE, ...rest } = options;
  const provider = await startProvider(script, { price, key: KEY });
  atEnd(() => provider.close());

  const account = new TestAccount(cap);
  const model = modelAt(provider.url, api, price);
  const gateway = await open({ models: [model], account, ...rest });
  return { provider, account, model, gateway, call: (asking?: Asking) => ask(gateway.url, api, asking) };
}

/** A server of the test's own on loopback, for what the scripted provider does not do. */
export async function listen(handler?: RequestListener) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());

  const { port } = server.address() as AddressInfo;
  return { server, port, url: `http://127.0.0.1:${port}` };
}

/** A gateway whose provider answers each call with the next of these streams. */
export async function rigWithStreams(
  api: Api,
  streams: (JsonObject | string)[][],
  options: Partial<GatewayOptions> = {},
) {
  const { url } = await listen((_request, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end((streams.shift() ?? []).map((data) => formatEvent({ data })).join(''));
  });

  const gateway = await open({ models: [modelAt(url, api)], ...options });
  return { gateway, call: () => ask(gateway.url, api, { stream: true }) };
}
