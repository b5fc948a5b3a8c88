import { text as readText } from 'node:stream/consumers';
import { objectOf, parseJson, textOf, type JsonObject } from '../../../../base/json.js';
import { formatEvent } from '../../apis/route.js';
import type { ApiCall, WireResponse } from '../kind.js';

const EVENT_STREAM = 'application/vnd.amazon.eventstream';

/** The Messages API's name for each exception that can come inside a stream. */
const ERROR_TYPES: Record<string, string> = {
  throttlingException: 'rate_limit_error',
  serviceUnavailableException: 'overloaded_error',
  validationException: 'invalid_request_error',
};

function errorEvent(exception: unknown, message: unknown): JsonObject {
  const type = ERROR_TYPES[textOf(exception)] ?? 'api_error';
  return { type: 'error', error: { type, message: `${textOf(exception)}: ${textOf(message)}` } };
}

/** Bedrock wraps each event of a Messages stream in a binary frame. */
async function* asServerEvents(frames: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const { EventStreamCodec, getChunkedStream } = await import('@smithy/core/event-streams');
  const { fromUtf8, toUtf8 } = await import('@smithy/core/serde');
  const codec = new EventStreamCodec(toUtf8, fromUtf8);

  for await (const frame of getChunkedStream(frames)) {
    const { headers, body } = codec.decode(frame);
    const payload = objectOf(parseJson(toUtf8(body)));
    const exception = headers[':exception-type'] ?? headers[':error-code'];

    const data = exception
      ? errorEvent(exception.value, payload.message ?? headers[':error-message']?.value)
      : objectOf(parseJson(Buffer.from(textOf(payload.bytes), 'base64').toString()));
    if (data.type) yield Buffer.from(formatEvent({ event: textOf(data.type), data }));
  }
}

async function* asTokenCount(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const { inputTokens } = objectOf(parseJson(await readText(body)));
  yield Buffer.from(JSON.stringify({ input_tokens: inputTokens }));
}

export function decodeBedrock(response: WireResponse, { api, action }: ApiCall): WireResponse {
  const { status, headers, body } = response;
  if (status === 200 && api === 'anthropic' && action === 'count')
    return { status, headers, body: asTokenCount(body) };

  if (!headers['content-type']?.startsWith(EVENT_STREAM)) return response;
  return { status, headers: { ...headers, 'content-type': 'text/event-stream' }, body: asServerEvents(body) };
}
