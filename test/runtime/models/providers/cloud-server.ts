import { createHash, createHmac } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { EventStreamCodec } from '@smithy/core/event-streams';
import { fromUtf8, toUtf8 } from '@smithy/core/serde';
import { objectOf, parseJson } from '../../../../lib/base/json.js';
import type { Api } from '../../../../lib/domain/model.js';
import { formatEvent } from '../../../../lib/runtime/models/apis/route.js';
import { CODECS } from '../../../../lib/runtime/models/apis/table.js';
import { startHttpServer, type Received } from '../../../support/http-server.js';

export const USAGE = { input: 70, cacheRead: 30, cacheWrite: 0, output: 9 };
export const GOOGLE_TOKEN = 'made-up-google-access-token';
const REPLY = {
  id: '1',
  model: 'served',
  text: 'From the cloud.',
  toolCalls: [],
  truncated: false,
  usage: USAGE,
};

/** One frame of Bedrock's binary stream. */
export function frame(headers: Record<string, string>, payload: object): Uint8Array {
  const typed = Object.entries(headers).map(
    ([name, value]) => [name, { type: 'string' as const, value }] as const,
  );
  return new EventStreamCodec(toUtf8, fromUtf8).encode({
    headers: Object.fromEntries(typed),
    body: fromUtf8(JSON.stringify(payload)),
  });
}

function apiAt(path: string): Api {
  if (path.includes('/publishers/google/')) return 'gemini';
  if (path.endsWith('/responses')) return 'openai-responses';
  return path.endsWith('/chat/completions') ? 'openai-chat' : 'anthropic';
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Tests compare two replies whole, so these must not differ by the second in which each was made. */
function atFixedTime<Value>(value: Value): Value {
  const fixed = (key: string, entry: unknown) => (key === 'created' || key === 'created_at' ? 1 : entry);
  return JSON.parse(JSON.stringify(value, fixed)) as Value;
}

function reply({ path, body: bytes }: Received, response: ServerResponse): void {
  const body = objectOf(parseJson(bytes.toString()));
  const { serving } = CODECS[apiAt(path)];
  const events = atFixedTime(serving.writeStream(REPLY, body));

  if (path === '/token') sendJson(response, 200, { access_token: GOOGLE_TOKEN, expires_in: 3600 });
  else if (path.endsWith('/count-tokens')) sendJson(response, 200, { inputTokens: 7 });
  else if (/count.tokens/.test(path)) sendJson(response, 200, { input_tokens: 7 });
  else if (path.endsWith('invoke-with-response-stream')) {
    const chunk = (data: unknown) => ({ bytes: Buffer.from(JSON.stringify(data)).toString('base64') });
    const frames = events.map(({ data }) =>
      frame({ ':message-type': 'event', ':event-type': 'chunk' }, chunk(data)),
    );
    response
      .writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' })
      .end(Buffer.concat(frames));
  } else if (body.stream === true || path.includes(':stream')) {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(formatEvent).join(''));
  } else sendJson(response, 200, atFixedTime(serving.writeReply(REPLY, body)));
}

/** Answers at every cloud's paths, in that cloud's form, and is Google's token service too. */
export const startCloud = () => startHttpServer(reply);

/** Works out Signature Version 4 from AWS's description of it, with no code of the library that signs. */
export function isSignedWith(secret: string, { method, url, headers, body }: Received): boolean {
  const [, scope = '', signed = '', signature] =
    /Credential=\w+\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(headers.authorization ?? '') ?? [];
  const sha256 = (data: string | Buffer) => createHash('sha256').update(data).digest('hex');
  const hmac = (key: string | Buffer, data: string) => createHmac('sha256', key).update(data).digest();

  const [path = '', query = ''] = url.split('?');
  const canonical = [
    method,
    path.split('/').map(encodeURIComponent).join('/'),
    query,
    ...signed.split(';').map((name) => `${name}:${String(headers[name])}`),
    '',
    signed,
    sha256(body),
  ];
  const key = scope.split('/').reduce<string | Buffer>(hmac, `AWS4${secret}`);
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical.join('\n'))].join('\n');
  return hmac(key, text).toString('hex') === signature;
}
