import type { IncomingHttpHeaders } from 'node:http';
import type { Nano } from '../budget/money.js';
import { askedOf, type Route } from '../models/apis/route.js';
import { CODECS } from '../models/apis/table.js';
import { isObject, parseJson, type JsonObject } from '../models/json.js';
import type { Api, Model } from '../models/model.js';
import { isSameModel } from '../models/names.js';
import { worstCaseOf } from '../models/price.js';
import { listOf } from '../spec/input-error.js';
import { mostInputTokens, unboundedCost } from './bound.js';
import type { GatewayOptions } from './contract.js';
import { Refusal } from './refusal.js';

/** A ChatGPT login refuses any output limit, so its calls count at the most that its models can write. */
const LOGIN_OUTPUT_TOKENS = 128_000;

/** A request to a model endpoint, as the agent sent it. */
export interface Incoming {
  route: Route;
  /** Without the token. */
  url: URL;
  headers: IncomingHttpHeaders;
  text: string;
}

/** A request that may be sent. */
export interface Prepared {
  api: Api;
  action: Route['action'];
  model: Model;
  stream: boolean;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  /** The body as the agent wrote it, and as it is sent. */
  asked: JsonObject;
  body: string;
  toolsOffered: string[];
  worstCase: Nano;
}

function findModel(models: Model[], name: string, api: Api): Model {
  const exact = models.filter((model) => model.name === name);
  const named = [...exact, ...models.filter((model) => isSameModel(model.name, name))];
  const found = named.find((model) => model.apis.includes(api));
  if (found) return found;

  if (named[0]) {
    throw new Refusal(400, `"${name}" is served over ${listOf(named[0].apis)}, and this call is in ${api}.`);
  }
  const planned = listOf(models.map((model) => `"${model.name}"`)) || 'no model';
  throw new Refusal(403, `the model "${name}" is not in the plan. This attempt may call ${planned}.`);
}

function limitOutput(body: JsonObject, api: Api, model: Model, options: GatewayOptions): number {
  if (options.login && api === 'openai-responses') return LOGIN_OUTPUT_TOKENS;

  const limit = {
    tokens: options.maxOutputTokens,
    model: model.name,
    baseUrl: model.provider?.baseUrl ?? '',
  };
  return CODECS[api].metering.limit(body, limit);
}

/** Checks a request, limits its output and works out the most that it can cost. Throws a `Refusal`. */
export function prepare({ route, url, headers, text }: Incoming, options: GatewayOptions): Prepared {
  const asked = parseJson(text);
  if (!isObject(asked)) throw new Refusal(400, 'the body is not a JSON object, or is compressed.');

  const { api, action } = route;
  const { serving, metering } = CODECS[api];
  const { model: name, stream } = askedOf(route, asked);
  const model = findModel(options.models, name, api);

  // The planned name is the one that has a price, so it replaces the agent's own spelling.
  const sent = route.model === undefined ? { ...asked, model: model.name } : { ...asked };
  const path = url.pathname.replace(/(?<=\/models\/).*(?=:)/, () => encodeURIComponent(model.name));
  const toolsOffered = serving.readRequest(asked).tools.map((tool) => tool.name);
  const request = { api, action, model, stream, path, query: url.searchParams, headers, asked, toolsOffered };
  if (action === 'count') return { ...request, body: JSON.stringify(sent), worstCase: 0 };

  // This holds for a free model too: a server-side tool is also a way out of the sandbox.
  const unbounded = metering.unbounded(asked);
  if (unbounded) throw unboundedCost(unbounded);

  const output = limitOutput(sent, api, model, options);
  const body = JSON.stringify(sent);
  const input = mostInputTokens(body, metering.attachments(asked), toolsOffered.length > 0);
  if (!Number.isSafeInteger(output)) throw unboundedCost('so many replies');
  return { ...request, body, worstCase: worstCaseOf({ input, output }, model.price, api) };
}
