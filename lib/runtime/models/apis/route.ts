import { textOf, type JsonObject } from '../../../base/json.js';
import type { Api } from '../../../domain/model.js';
import type { Endpoint, ServerEvent } from '../codec.js';
import { APIS, CODECS } from './table.js';

export interface Route extends Endpoint {
  api: Api;
}

/** The API and endpoint at a path, or null when it is no model endpoint. */
export function findRoute(path: string): Route | null {
  for (const api of APIS) {
    const endpoint = CODECS[api].serving.endpoint(path);
    if (endpoint) return { api, ...endpoint };
  }
  return null;
}

/** The model that a request asks for, and whether it wants a stream. */
export function requestedModelAndStream(route: Route, body: JsonObject): { model: string; stream: boolean } {
  return { model: route.model ?? textOf(body.model), stream: route.stream ?? body.stream === true };
}

export function formatEvent({ event, data }: ServerEvent): string {
  const payload = typeof data === 'string' ? data : JSON.stringify(data);
  const heading = event ? `event: ${event}\n` : '';
  return `${heading}data: ${payload.replaceAll('\n', '\ndata: ')}\n\n`;
}
