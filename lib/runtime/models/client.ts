import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { isObject, objectOf, parseJson, textOf } from '../../base/json.js';
import type { Api } from '../../domain/model.js';
import { CODECS } from './apis/table.js';
import type { Conversation, Reply } from './conversation.js';

const LONGEST_MESSAGE = 500;

export interface ModelRequest extends Conversation {
  api: Api;
  /** With no `/v1`. */
  baseUrl: string;
  key: string;
  signal?: AbortSignal;
}

/** The server answered, but not with a reply. */
export class ModelError extends Error {
  override readonly name = 'ModelError';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The message in the body of an error, which all four APIs put in the same place. */
export function errorMessage(body: string): string {
  // Google's clouds put an error in a list when a stream was asked for.
  const { error, message } = objectOf([parseJson(body)].flat()[0]);
  const found = textOf(objectOf(error).message) || textOf(error) || textOf(message) || body.trim();
  return found.slice(0, LONGEST_MESSAGE);
}

/** Replaces lone surrogates, which truncated text can end in. Providers reject a whole request that contains one. */
function withWholeCharacters(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\uFFFD') : value;
}

/**
 * Uses `node:http`, because `fetch` gives up after five minutes. A call may wait longer for the cap or for the model.
 */
function post({ api, baseUrl, key, model, signal }: ModelRequest, body: string): Promise<IncomingMessage> {
  const { calling } = CODECS[api];
  const url = baseUrl.replace(/\/+$/, '') + calling.path(model);
  const headers = { ...calling.headers(key), ...calling.versionHeaders, 'content-type': 'application/json' };
  const request = url.startsWith('https:') ? httpsRequest : httpRequest;

  return new Promise((resolve, reject) => {
    request(url, { method: 'POST', headers, signal }, resolve).on('error', reject).end(body);
  });
}

/** One call, not streamed and not retried: the gateway does the retrying. */
export async function callModel(request: ModelRequest): Promise<Reply> {
  const { calling } = CODECS[request.api];
  const tools = request.tools?.length ? request.tools : undefined;
  const body = calling.writeRequest({ ...request, system: request.system || undefined, tools });

  const response = await post(request, JSON.stringify(body, withWholeCharacters));
  const status = response.statusCode ?? 0;
  const text = await readText(response);

  const reply = parseJson(text);
  if (status !== 200 || !isObject(reply) || reply.error) {
    throw new ModelError(status, `${request.model} answered ${status}: ${errorMessage(text)}`);
  }
  return calling.readReply(reply);
}
