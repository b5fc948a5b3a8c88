import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { objectOf, parseJson, type JsonObject } from '../../lib/base/json.js';
import type { Api, Price, Provider } from '../../lib/domain/model.js';
import {
  requestedModelAndStream,
  findRoute,
  formatEvent,
  type Route,
} from '../../lib/runtime/models/apis/route.js';
import { CODECS } from '../../lib/runtime/models/apis/table.js';
import type { DetailedUsage, ReadRequest, ServedReply } from '../../lib/runtime/models/codec.js';
import { Bill } from './provider-bill.js';

export interface ProviderRequest extends ReadRequest {
  api: Api;
  model: string;
  stream: boolean;
  /** How many requests came before it. */
  index: number;
  url: string;
  headers: IncomingHttpHeaders;
  body: JsonObject;
}

export interface Turn {
  text?: string;
  /** By wire name, as in `request.tools`. A free-text Responses tool takes `{ input: text }`. */
  toolCalls?: { name: string; input?: JsonObject }[];
  /** By default, a token for four bytes each way. Output past the request's limit is cut off. */
  usage?: Partial<DetailedUsage>;
  /** Bills the call without saying how much. */
  omitUsage?: boolean;
  /** The model that it claims to be. */
  model?: string;
  /** Before the first byte. The call is billed even if the client has left by then. */
  delayMs?: number;
  /** Spread between the events of a stream. */
  streamMs?: number;
  /** Answers with this, and bills nothing. */
  error?: { status: number; message?: string; headers?: Record<string, string>; body?: JsonObject };
  /** Bills the call, and drops the connection halfway through the reply. */
  broken?: boolean;
}

/** A string is short for `{ text }`. */
export type Script = (request: ProviderRequest) => Turn | string | Promise<Turn | string>;

export interface ProviderOptions {
  /** What the bill is worked out at. Free by default. */
  price?: Price;
  /** The only key that it accepts. Any, by default. */
  key?: string;
  port?: number;
}

export interface ScriptedProvider {
  /** With no `/v1`. */
  url: string;
  port: number;
  requests: ProviderRequest[];
  bill: Bill;
  /** Its entry for `providers` in a configuration. */
  config(api: Api, apiKeyEnv?: string): Omit<Provider, 'name'>;
  close(): Promise<void>;
}

const tokensIn = (value: unknown) => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 4);

function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

function keyOf({ headers }: IncomingMessage): unknown {
  return headers['x-api-key'] ?? headers['x-goog-api-key'] ?? headers.authorization?.replace(/^Bearer /, '');
}

function replyTo(request: ProviderRequest, turn: Turn): ServedReply & { usage: DetailedUsage } {
  const { text = '', toolCalls = [] } = turn;
  const estimate = { input: tokensIn(request.body), output: tokensIn([text, toolCalls]) };
  const usage = { cacheRead: 0, cacheWrite: 0, ...estimate, ...turn.usage };

  // Gemini has no charge for writing to a cache, and only Anthropic keeps one for an hour.
  if (request.api === 'gemini')
    Object.assign(usage, { input: usage.input + usage.cacheWrite, cacheWrite: 0 });
  if (request.api !== 'anthropic') usage.cacheWrite1h = 0;

  const output = Math.min(usage.output, request.maxOutputTokens ?? Infinity);
  const truncated = output < usage.output;
  const calls = toolCalls.map(({ name, input = {} }, place) => ({
    id: `call_${request.index}_${place}`,
    name,
    input,
  }));
  return {
    id: `scripted${request.index}`,
    model: turn.model ?? request.model,
    text: truncated ? text.slice(0, output * 4) : text,
    toolCalls: truncated ? [] : calls,
    truncated,
    usage: { ...usage, output, reasoning: Math.min(usage.reasoning ?? 0, output) },
  };
}

async function send(response: ServerResponse, request: ProviderRequest, reply: ServedReply, turn: Turn) {
  const { serving } = CODECS[request.api];
  const pieces = request.stream
    ? serving.writeStream(reply, request.body).map(formatEvent)
    : [JSON.stringify(serving.writeReply(reply, request.body))];
  response.writeHead(200, { 'content-type': request.stream ? 'text/event-stream' : 'application/json' });

  if (turn.broken) {
    const whole = pieces.join('');
    response.write(whole.slice(0, whole.length / 2), () => response.destroy());
    return;
  }

  const startedAt = performance.now();
  for (const [index, piece] of pieces.entries()) {
    const dueAt = startedAt + ((turn.streamMs ?? 0) * (index + 1)) / pieces.length;
    if (turn.streamMs) await sleep(dueAt - performance.now());
    response.write(piece);
  }
  response.end();
}

/** A model provider on loopback that speaks all four APIs and does what `script` says. */
export async function startProvider(
  script: Script,
  options: ProviderOptions = {},
): Promise<ScriptedProvider> {
  const requests: ProviderRequest[] = [];
  const bill = new Bill(options.price ?? { input: 0, output: 0 });

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = '', headers } = incoming;
    const path = url.replace(/\?.*/, '').replace(/^.*?(?=\/v1)/, '');
    const route = findRoute(path);
    const { serving } = CODECS[route?.api ?? 'openai-chat'];
    const body = objectOf(parseJson(await readText(incoming)));
    const fail = (status: number, message: string) =>
      sendJson(response, status, serving.writeError(status, message));

    const key = keyOf(incoming);
    if (options.key !== undefined && key !== options.key) fail(401, `Incorrect API key: ${String(key)}`);
    else if (!route) fail(404, `There is nothing at ${path}.`);
    else if (route.action === 'count') sendJson(response, 200, serving.writeTokenCount(tokensIn(body)));
    else await generate(route, { url, headers, body }, response);
  }

  async function generate(
    route: Route,
    sent: Pick<ProviderRequest, 'url' | 'headers' | 'body'>,
    response: ServerResponse,
  ): Promise<void> {
    const { serving } = CODECS[route.api];
    const asked = {
      api: route.api,
      ...requestedModelAndStream(route, sent.body),
      ...serving.readRequest(sent.body),
    };
    const request = { ...asked, ...sent, index: requests.length };
    requests.push(request);

    const scripted = await script(request);
    const turn = typeof scripted === 'string' ? { text: scripted } : scripted;
    const reply = replyTo(request, turn);
    if (!turn.error) bill.charge(reply.usage);
    if (turn.delayMs) await sleep(turn.delayMs, undefined, { ref: false });
    if (!turn.error) return send(response, request, turn.omitUsage ? { ...reply, usage: null } : reply, turn);

    const { status, message = `Scripted error ${status}.` } = turn.error;
    sendJson(response, status, turn.error.body ?? serving.writeError(status, message), turn.error.headers);
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, { error: { message: `The script failed: ${String(error)}` } });
    });
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');

  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}`;
  return {
    url,
    port,
    requests,
    bill,
    config: (api, apiKeyEnv) => ({ api, baseUrl: api.startsWith('openai') ? `${url}/v1` : url, apiKeyEnv }),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
