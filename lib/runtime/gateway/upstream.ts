import { Readable } from 'node:stream';
import { objectOf, parseJson } from '../../base/json.js';
import { serveOffline } from '../models/offline/serve.js';
import type { WireResponse } from '../models/providers/kind.js';
import { callProvider, type SendOptions } from '../models/providers/request.js';
import type { PreparedRequest } from './prepare.js';

/** Sends a request to its provider, or answers it from the built-in model. */
export function sendUpstream(request: PreparedRequest, sending: SendOptions): Promise<WireResponse> {
  const { api, action, model, stream, body } = request;
  if (model.provider)
    return callProvider(model.provider, { ...request, model: model.id ?? model.name }, sending);

  const { contentType, text } = serveOffline({ api, action }, objectOf(parseJson(body)), stream);
  return Promise.resolve({
    status: 200,
    headers: { 'content-type': contentType },
    body: Readable.from([Buffer.from(text)]),
  });
}
