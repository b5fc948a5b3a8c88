/** Every request to a provider goes through this file, so preflight and the gateway address and authenticate alike. */
import { Readable } from 'node:stream';
import { causeOf, InputError } from '../../../base/input-error.js';
import { send } from '../../../base/network.js';
import type { Api, Provider } from '../../../domain/model.js';
import { bearer } from '../apis/openai.js';
import { CODECS } from '../apis/table.js';
import { headerVariableValues, userHeaders } from './headers.js';
import type { ApiCall, WireRequest, WireResponse } from './kind.js';
import type { Secrets } from './secrets.js';
import { cloudOf, kindOf } from './table.js';
import { BEARER_VARIABLE } from './vendors.js';

export const CREDENTIAL_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key', 'api-key'];
/** This header is a list of features, so the user's value is appended to the agent's instead of replacing it. */
const LIST_HEADER = 'anthropic-beta';

export interface SendOptions {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Collects every credential and configured header that is sent, for redaction. */
  secrets: Secrets;
  /** The request has the user's login, and needs no key. */
  login?: boolean;
  /** Called when the request starts to leave. Before that, nothing can have been billed. */
  onSent?: () => void;
}

/** A cloud's library gave no credentials. This can be temporary, as when its token service is briefly down. */
export class SignInFailed extends InputError {}

/** The URL of an API path at a provider. OpenAI base URLs include the version; for other APIs the path supplies it. */
export function urlAt(provider: Pick<Provider, 'baseUrl'>, api: Api, path: string): URL {
  const url = new URL(provider.baseUrl);
  const base = url.pathname.replace(/\/+$/, '');

  url.pathname =
    api.startsWith('openai') && path.startsWith('/v1/')
      ? base + path.replace(/^\/v1/, '')
      : base.replace(/\/v1(beta)?$/, '') + path;
  return url;
}

/** Empty when the provider needs none, or it is not set. */
export function keyOf(provider: Provider | null, env: NodeJS.ProcessEnv): string {
  return provider?.apiKeyEnv ? (env[provider.apiKeyEnv] ?? '').trim() : '';
}

/**
 * Sends the key both as the provider expects and as the API does, since a server with several APIs may read only one.
 */
function keyHeaders(provider: Provider, api: Api, key: string): Record<string, string> {
  if (!key) return {};
  if (provider.apiKeyEnv === BEARER_VARIABLE) return bearer(key);

  const ownWay = kindOf(provider).takesBearer ? bearer(key) : CODECS[provider.api].calling.headers(key);
  return { ...ownWay, ...CODECS[api].calling.headers(key) };
}

async function credentialsFor(request: WireRequest, provider: Provider, api: Api, env: NodeJS.ProcessEnv) {
  const key = keyOf(provider, env);
  if (provider.apiKeyEnv && !key)
    throw new InputError(`${provider.apiKeyEnv} is not set where the worker runs.`);

  const cloud = cloudOf(provider);
  if (!cloud) return keyHeaders(provider, api, key);

  return cloud.signIn(request, provider, key).catch((error: unknown) => {
    const [reason = ''] = causeOf(error).split('\n');
    throw new SignInFailed(
      `The provider "${provider.name}" has no working credentials (${reason.replace(/\.$/, '')}). ${cloud.fixes.credentials}.`,
    );
  });
}

function withUserHeaders(own: Record<string, string>, provider: Provider, api: Api, sending: SendOptions) {
  const set = userHeaders(provider, api, sending.env);
  sending.secrets.addHeaderValues([...Object.values(set), ...headerVariableValues(provider, sending.env)]);

  const headers = { ...CODECS[api].calling.versionHeaders, ...own, ...set };
  if (own[LIST_HEADER] && set[LIST_HEADER]) headers[LIST_HEADER] = `${own[LIST_HEADER]},${set[LIST_HEADER]}`;
  return headers;
}

async function transmit(request: WireRequest, provider: Provider, api: Api, sending: SendOptions) {
  const { env, signal, secrets, login, onSent } = sending;
  const credentials = login ? {} : await credentialsFor(request, provider, api, env);
  // A credential that the user has set as a header is the one to send, as in the vendors' SDKs.
  const headers: Record<string, string> = { ...credentials, ...request.headers };
  secrets.addKeys([...CREDENTIAL_HEADERS, 'x-amz-security-token'].flatMap((name) => headers[name] ?? []));

  const bytes = request.body === undefined ? null : Buffer.from(request.body);
  // A stream is read only once there is a connection, so `onSent` is not called when connecting fails.
  const body =
    bytes &&
    new Readable({
      read() {
        onSent?.();
        this.push(bytes);
        this.push(null);
      },
    });

  const response = await send(request.url, env, {
    method: request.method,
    headers: {
      ...headers,
      'accept-encoding': 'identity',
      ...(bytes && { 'content-length': String(bytes.length) }),
    },
    body,
    signal,
  });
  return { status: response.statusCode, headers: response.headers, body: response.body };
}

function addressOf(call: ApiCall, provider: Provider): WireRequest {
  const url = urlAt(provider, call.api, call.path);
  for (const [name, value] of call.query) url.searchParams.set(name, value);
  return { method: 'POST', url, headers: call.headers, body: call.body };
}

/** Sends a model call. Throws an `InputError` when a key, a header or a cloud's credentials are missing. */
export async function callProvider(
  provider: Provider,
  call: ApiCall,
  sending: SendOptions,
): Promise<WireResponse> {
  const cloud = cloudOf(provider);
  const own = { ...call.headers, 'content-type': 'application/json' };
  const whole = { ...call, headers: withUserHeaders(own, provider, call.api, sending) };

  const request = cloud ? cloud.address(whole, provider) : addressOf(whole, provider);
  const response = await transmit(request, provider, call.api, sending);
  return cloud?.decode?.(response, call) ?? response;
}

/** Asks a provider for something other than a model's reply, such as its list of models. */
export function askProvider(
  provider: Provider,
  api: Api,
  { url, body }: Pick<WireRequest, 'url' | 'body'>,
  sending: SendOptions,
): Promise<WireResponse> {
  const own: Record<string, string> = body === undefined ? {} : { 'content-type': 'application/json' };
  const headers = withUserHeaders(own, provider, api, sending);
  return transmit(
    { method: body === undefined ? 'GET' : 'POST', url, headers, body },
    provider,
    api,
    sending,
  );
}
