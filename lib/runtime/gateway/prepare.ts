import type { IncomingHttpHeaders } from 'node:http';
import { listOf } from '../../base/input-error.js';
import { isObject, parseJson } from '../../base/json.js';
import type { Api, Model } from '../../domain/model.js';
import { requestedModelAndStream, type Route } from '../models/apis/route.js';
import { CODECS } from '../models/apis/table.js';
import { isSameModel } from '../models/names.js';
import { unboundedCost } from './bound.js';
import type { GatewayOptions } from './contract.js';
import { headersForProvider } from './headers.js';
import { prefixesOf, type CallHistory, type CountedRequest } from './history.js';
import { freeCall, limitedCall, type LimitedRequest } from './limit.js';
import { RefusedRequest } from './refusal.js';

/** A request to a model endpoint, as the agent sent it. */
export interface Incoming {
  route: Route;
  /** Without the token. */
  url: URL;
  headers: IncomingHttpHeaders;
  text: string;
}

/** A request that may be sent. */
export interface PreparedRequest extends LimitedRequest {
  api: Api;
  action: Route['action'];
  model: Model;
  stream: boolean;
  path: string;
  query: URLSearchParams;
  headers: Record<string, string>;
  counted: CountedRequest;
  toolsOffered: string[];
}

function findModel(models: Model[], name: string, api: Api): Model {
  const exact = models.filter((model) => model.name === name);
  const named = [...exact, ...models.filter((model) => isSameModel(model.name, name))];
  const found = named.find((model) => model.apis.includes(api));
  if (found) return found;

  if (named[0]) {
    throw new RefusedRequest(
      400,
      `"${name}" is served over ${listOf(named[0].apis)}, and this call is in ${api}.`,
    );
  }
  const planned = listOf(models.map((model) => `"${model.name}"`)) || 'no model';
  throw new RefusedRequest(403, `the model "${name}" is not in the plan. This attempt may call ${planned}.`);
}

/** Checks a request, limits its output and works out the most that it can cost. Throws a `RefusedRequest`. */
export function prepare(incoming: Incoming, options: GatewayOptions, history: CallHistory): PreparedRequest {
  const { route, url } = incoming;
  const asked = parseJson(incoming.text);
  if (!isObject(asked)) throw new RefusedRequest(400, 'the body is not a JSON object, or is compressed.');

  const { api, action } = route;
  const { serving, metering } = CODECS[api];
  const { model: name, stream } = requestedModelAndStream(route, asked);
  const model = findModel(options.models, name, api);

  // The planned model is the one that has a price, so its name replaces the agent's own spelling.
  const id = model.id ?? model.name;
  const named = route.model === undefined ? { ...asked, model: id } : asked;
  const path = url.pathname.replace(/(?<=\/models\/).*(?=:)/, () => encodeURIComponent(id));
  const query = new URLSearchParams([...url.searchParams].filter(([key]) => key !== 'key'));
  const headers = headersForProvider(incoming.headers, options.login);

  const toolsOffered = serving.readRequest(asked).tools.map((tool) => tool.name);
  const features = JSON.stringify(Object.entries(headers).filter(([key]) => /-(beta|version)$/.test(key)));
  const prefixes = action === 'count' ? [] : prefixesOf(api, model.name, features, asked);
  const counted = { api, asked, hasTools: toolsOffered.length > 0, prefixes };
  const request = { api, action, model, stream, path, query, headers, counted, toolsOffered };
  if (action === 'count') return { ...request, ...freeCall(JSON.stringify(named)) };

  // This holds for a free model too: a server-side tool is also a way out of the sandbox.
  const unbounded = metering.unbounded(asked);
  if (unbounded) throw unboundedCost(unbounded);

  return { ...request, ...limitedCall({ body: named, model, counted, options, history }) };
}
