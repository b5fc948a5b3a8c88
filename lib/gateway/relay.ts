import type { ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import type { ErrorResponse } from '../models/failure.js';
import { withoutKey } from '../models/provider-address.js';
import { causeOf } from '../spec/input-error.js';
import type { GatewayOptions } from './contract.js';
import { headersForAgent } from './headers.js';
import { Meter } from './meter.js';
import { failureOf, lostConnection, type Failure, type TryResult } from './try-result.js';
import type { Prepared } from './prepare.js';
import { callProvider, secretOf, type Upstream } from './upstream.js';

const NOTHING_BILLED = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
/** What a proxy answers when it has lost or given up on a provider that may have gone on to bill the call. */
const MAY_BE_BILLED = [502, 504, 524];
/** A shorter key, such as `ollama`, is a placeholder and a word that a model may well write. */
const SHORTEST_KEY_IN_REPLY = 12;
/** A rate limit can come just after a stream opens. While the agent has seen nothing, the call can be tried again. */
const OPENING_HOLD_MS = 2000;

/** Reads the whole of a response that needs no metering. */
export async function readWhole({ status, headers, body }: Upstream, key: string): Promise<ErrorResponse> {
  return { status, headers, body: withoutKey(await readText(body).catch(causeOf), key) };
}

export function deliverWhole(response: ServerResponse, { status, headers, body }: ErrorResponse): void {
  response.writeHead(status, headersForAgent(headers)).end(body);
}

function failureIn({ reading }: Meter, key: string): Failure | null {
  if (!reading.error)
    return reading.isEnding ? null : lostConnection('the reply ended before the model had finished');
  return failureOf({
    status: 200,
    headers: {},
    body: withoutKey(JSON.stringify({ error: reading.error }), key),
  });
}

async function relayReply(
  upstream: Upstream,
  request: Prepared,
  response: ServerResponse,
  key: string,
): Promise<TryResult> {
  const { status, headers } = upstream;
  const isStream = request.stream && !headers['content-type']?.startsWith('application/json');
  const meter = new Meter(request.api, request.asked, isStream);
  const clean = (text: string) =>
    key.length >= SHORTEST_KEY_IN_REPLY || meter.reading.error ? withoutKey(text, key) : text;
  const opened = () =>
    response.headersSent ? response : response.writeHead(status, headersForAgent(headers));
  const seen = () => ({ status, reading: meter.reading, received: clean(meter.received) });

  const flush = () => {
    const passed = meter.take();
    if (passed) opened().write(clean(passed));
  };
  const holdUntil = Date.now() + OPENING_HOLD_MS;
  const opening = setTimeout(flush, OPENING_HOLD_MS);

  try {
    for await (const chunk of upstream.body) {
      meter.feed(chunk);
      if (meter.hasOutput || Date.now() > holdUntil) flush();
    }
  } catch (error) {
    const failure = lostConnection(`the reply broke off: ${causeOf(error)}`);
    return { ...seen(), usage: null, failure, deliver: () => response.destroy() };
  } finally {
    clearTimeout(opening);
  }

  const rest = meter.finish();
  const failure = failureIn(meter, key);
  // An agent may take a stream that ends politely for a whole reply, and its half for the answer.
  const isCutShort = failure !== null && !meter.reading.error;
  return {
    ...seen(),
    usage: meter.isTurnedDown() && failure?.kind !== 'down' ? NOTHING_BILLED : meter.usage(),
    failure,
    deliver: () => (isCutShort ? response.destroy() : opened().end(clean(rest))),
  };
}

/** Makes one try, and streams all but the end of its reply to the agent. It never rejects. */
export async function relay(
  request: Prepared,
  response: ServerResponse,
  options: GatewayOptions,
  signal: AbortSignal,
): Promise<TryResult> {
  const key = secretOf(request, options);
  let usage: TryResult['usage'] = NOTHING_BILLED;

  try {
    const upstream = await callProvider(request, options, { signal, onSent: () => (usage = null) });
    if (upstream.status < 300) return await relayReply(upstream, request, response, key);

    const error = await readWhole(upstream, key);
    const deliver = () => deliverWhole(response, error);
    return {
      status: error.status,
      usage: MAY_BE_BILLED.includes(error.status) ? null : NOTHING_BILLED,
      received: error.body,
      failure: failureOf(error),
      deliver,
    };
  } catch (error) {
    const failure = lostConnection(`no response: ${withoutKey(causeOf(error), key)}`);
    return { status: null, usage, received: '', failure, deliver: () => response.destroy() };
  }
}
