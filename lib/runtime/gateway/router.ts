import type { IncomingMessage, ServerResponse } from 'node:http';
import { causeOf } from '../../base/input-error.js';
import { objectOf, parseJson } from '../../base/json.js';
import type { Model } from '../../domain/model.js';
import { findRoute, requestedModelAndStream, type Route } from '../models/apis/route.js';
import { isSameModel } from '../models/names.js';
import { serveOffline } from '../models/offline/serve.js';
import { CREDENTIAL_HEADERS } from '../models/providers/request.js';
import type { Secrets } from '../models/providers/secrets.js';
import { CLOSING_REPLY, type GatewayOptions } from './contract.js';
import { unpricedFault } from './faults.js';
import type { Forwarder } from './forwarder.js';
import { proxyRequest } from './host-proxy.js';
import { prepare } from './prepare.js';
import { refuse, RefusedRequest } from './refusal.js';
import { deliverWhole, readWhole } from './relay.js';
import { sendUpstream } from './upstream.js';

/** Above what any vendor accepts. */
const LARGEST_BODY_BYTES = 128 * 2 ** 20;
const BACKEND_PATH = /^\/mcp\/([\w-]+)\/?$/;

/** The gateway's state for one attempt: its token, its options and the forwarder of its calls. */
export interface GatewaySession {
  token: string;
  options: GatewayOptions;
  forwarder: Forwarder;
}

/** One request, and a signal that aborts when the agent has gone or the gateway closes. */
export interface IncomingCall {
  request: IncomingMessage;
  response: ServerResponse;
  gone: AbortSignal;
}

async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;

  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= LARGEST_BODY_BYTES) chunks.push(chunk);
  }
  if (size > LARGEST_BODY_BYTES) throw new RefusedRequest(413, 'the request is too large.');
  return Buffer.concat(chunks).toString('utf8');
}

function hasTokenAsKey({ headers }: IncomingMessage, url: URL, token: string): boolean {
  const keys = [...CREDENTIAL_HEADERS.map((name) => headers[name]), url.searchParams.get('key')];
  return keys.includes(token) || keys.includes(`Bearer ${token}`);
}

/** The models that a request may name. One with no price ends the attempt, which could not go as it does in real use. */
async function modelsFor(
  { options, forwarder }: GatewaySession,
  route: Route,
  text: string,
): Promise<Model[]> {
  const { models, findOther } = options;
  const name = findOther && requestedModelAndStream(route, objectOf(parseJson(text))).model;
  if (!name || models.some((model) => isSameModel(model.name, name))) return models;

  const other = await findOther(name);
  if (!other && route.action === 'generate') forwarder.raise(unpricedFault(name));
  return other ? [...models, other] : models;
}

/** Sends the closing reply if the attempt is over, and tells whether it did. */
function replyIfOver(
  { isOver }: GatewayOptions,
  route: Route,
  text: string,
  response: ServerResponse,
): boolean {
  if (!isOver || route.action !== 'generate') return false;
  const body = objectOf(parseJson(text));
  if (!isOver(route.api, body)) return false;

  const { stream } = requestedModelAndStream(route, body);
  const reply = serveOffline(route, body, stream, () => CLOSING_REPLY);
  response.writeHead(200, { 'content-type': reply.contentType }).end(reply.text);
  return true;
}

async function serveModel(
  session: GatewaySession,
  route: Route,
  url: URL,
  { request, response, gone }: IncomingCall,
): Promise<void> {
  const { options, forwarder } = session;
  const text = await readBody(request);
  if (replyIfOver(options, route, text, response)) return;

  const models = await modelsFor(session, route, text);
  forwarder.refuseIfFaulted();

  const incoming = { route, url, headers: request.headers, text };
  const prepared = () => prepare(incoming, { ...options, models }, forwarder.history);
  if (route.action === 'generate') return forwarder.forward(prepared, response, gone);

  const { secrets } = forwarder;
  const counted = await sendUpstream(prepared(), { ...options, secrets, signal: gone });
  deliverWhole(response, await readWhole(counted, secrets));
}

function asRefusal(error: unknown, secrets: Secrets): RefusedRequest {
  return error instanceof RefusedRequest
    ? error
    : new RefusedRequest(502, secrets.cleanError(causeOf(error)));
}

/** Answers one request, whatever it is. It never rejects. */
export async function serve(session: GatewaySession, incoming: IncomingCall): Promise<void> {
  const { token, options } = session;
  const { request, response, gone } = incoming;
  const target = request.url ?? '';
  const isProxied = !target.startsWith('/');
  const url = URL.parse(isProxied ? target : `http://gateway${target}`);
  if (!url) {
    refuse(response, new RefusedRequest(400, 'the URL is unreadable.'));
    return;
  }

  const hasTokenInPath = url.pathname.startsWith(`/${token}/`);
  if (hasTokenInPath) url.pathname = url.pathname.slice(token.length + 1);
  const route = request.method === 'POST' ? findRoute(url.pathname) : null;
  const backend = BACKEND_PATH.exec(url.pathname)?.[1];
  const isAdmitted = hasTokenInPath || hasTokenAsKey(request, url, token);

  try {
    if (!isAdmitted && isProxied) await proxyRequest(url, request, response, options, gone);
    else if (!isAdmitted) throw new RefusedRequest(401, "this is not the attempt's token.");
    else if (backend && options.serveBackend) await options.serveBackend(backend, request, response);
    else if (route) await serveModel(session, route, url, incoming);
    else throw new RefusedRequest(404, `${url.pathname} is not a model endpoint.`);
  } catch (error) {
    refuse(response, asRefusal(error, session.forwarder.secrets), route?.api);
  }
}
