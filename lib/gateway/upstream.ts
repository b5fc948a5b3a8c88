import type { IncomingHttpHeaders } from 'node:http';
import { Readable } from 'node:stream';
import { objectOf, parseJson } from '../models/json.js';
import { send } from '../models/network.js';
import { serveOffline } from '../models/offline/serve.js';
import { keyHeaders, keyOf, urlAt } from '../models/provider-address.js';
import type { GatewayOptions } from './contract.js';
import { CREDENTIAL_HEADERS, passableHeaders } from './headers.js';
import type { Prepared } from './prepare.js';

/** The agent does not choose the account that pays, or how the bodies are encoded. */
const REPLACED_HEADERS =
  /^(cookie|openai-(organization|project)|x-goog-user-project|content-.*|accept-encoding)$/;

export interface Upstream {
  status: number;
  headers: IncomingHttpHeaders;
  body: AsyncIterable<Uint8Array>;
}

export interface Dispatch {
  signal: AbortSignal;
  /** Called when the request starts to leave. Before that, nothing can have been billed. */
  onSent?: () => void;
}

/** What the provider is shown as a credential, and so might echo: its key, or the user's login. */
export function secretOf({ model, headers }: Prepared, { login, env }: GatewayOptions): string {
  if (!login) return keyOf(model.provider, env);

  const credential = CREDENTIAL_HEADERS.map((name) => headers[name]).find(Boolean) ?? '';
  return String(credential).replace(/^Bearer /, '');
}

/** Sends a request to its provider, with the real key in place of the token. */
export async function callProvider(
  request: Prepared,
  options: GatewayOptions,
  { signal, onSent }: Dispatch,
): Promise<Upstream> {
  const { api, action, model, path, stream } = request;
  if (!model.provider) {
    const { contentType, text } = serveOffline({ api, action }, objectOf(parseJson(request.body)), stream);
    return {
      status: 200,
      headers: { 'content-type': contentType },
      body: Readable.from([Buffer.from(text)]),
    };
  }

  const url = urlAt(model.provider, api, path);
  for (const [name, value] of request.query) {
    if (name !== 'key') url.searchParams.set(name, value);
  }

  const isPassed = (name: string) =>
    CREDENTIAL_HEADERS.includes(name) ? options.login === true : !REPLACED_HEADERS.test(name);
  const bytes = Buffer.from(request.body);
  const headers = {
    ...passableHeaders(request.headers, isPassed),
    ...(options.login ? {} : keyHeaders(model.provider, api, keyOf(model.provider, options.env))),
    'accept-encoding': 'identity',
    'content-type': 'application/json',
    'content-length': String(bytes.length),
  };

  // The body is read only once there is a connection.
  const body = new Readable({
    read() {
      onSent?.();
      this.push(bytes);
      this.push(null);
    },
  });
  const response = await send(url, options.env, { method: 'POST', headers, body, signal });
  return { status: response.statusCode, headers: response.headers, body: response.body };
}
