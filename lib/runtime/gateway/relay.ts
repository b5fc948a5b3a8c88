import type { ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { causeOf, InputError } from '../../base/input-error.js';
import { CODECS } from '../models/apis/table.js';
import { errorMessage } from '../models/client.js';
import { statusInReply, type ErrorResponse } from '../models/failure.js';
import type { WireResponse } from '../models/providers/kind.js';
import { SignInFailed, type SendOptions } from '../models/providers/request.js';
import type { Secrets } from '../models/providers/secrets.js';
import { ROUTER_HEADER } from '../models/providers/table.js';
import { headersForAgent } from './headers.js';
import { Meter } from './meter.js';
import type { PreparedRequest } from './prepare.js';
import { failureOf, lostConnection, type Failure, type TryResult } from './try-result.js';
import { sendUpstream } from './upstream.js';

const NOTHING_BILLED = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
/** The statuses of a proxy that lost or timed out its connection to the provider, which may still bill the call. */
const MAY_BE_BILLED = [502, 504, 524];
/**
 * How long the start of a stream is held back while it has no output. A rate limit error can come just after a stream
 * opens, and the call can be retried only while the agent has received nothing.
 */
const OPENING_HOLD_MS = 2000;

/** Reads the whole of a response that needs no metering. */
export async function readWhole(
  { status, headers, body }: WireResponse,
  secrets: Secrets,
): Promise<ErrorResponse> {
  const text = await readText(body).catch(causeOf);
  return { status, headers, body: status < 300 ? secrets.cleanReply(text) : secrets.cleanError(text) };
}

export function deliverWhole(response: ServerResponse, { status, headers, body }: ErrorResponse): void {
  response.writeHead(status, headersForAgent(headers)).end(body);
}

/** A try that the provider turned down, whether by its status or inside a reply. */
function turnedDown(error: ErrorResponse, response: ServerResponse, heading?: string): TryResult {
  // Agents read these statuses as a bad key or a reason to wait. One is passed on only when it concerns this request
  // alone, so it is sent as 400.
  const status = [402, 403, 429].includes(error.status) ? 400 : error.status;

  return {
    status: error.status,
    usage: MAY_BE_BILLED.includes(error.status) ? null : NOTHING_BILLED,
    received: error.body,
    failure: failureOf(error, heading),
    deliver: () => deliverWhole(response, { ...error, status }),
  };
}

function errorIn({ reading: { error } }: Meter, secrets: Secrets): ErrorResponse | null {
  if (!error) return null;

  const body = secrets.cleanError(JSON.stringify({ error }));
  return { status: statusInReply(error), headers: { 'content-type': 'application/json' }, body };
}

async function relayReply(
  upstream: WireResponse,
  request: PreparedRequest,
  response: ServerResponse,
  secrets: Secrets,
): Promise<TryResult> {
  const { status, headers } = upstream;
  const isStream = request.stream && !headers['content-type']?.startsWith('application/json');
  const meter = new Meter(request.api, request.counted.asked, isStream);
  const { hasErrorEvents } = CODECS[request.api].metering;
  const clean = (text: string) => (meter.reading.error ? secrets.cleanError(text) : secrets.cleanReply(text));
  const opened = () =>
    response.headersSent ? response : response.writeHead(status, headersForAgent(headers));
  const seen = () => ({ status, reading: meter.reading, received: clean(meter.received) });
  const breakOff = () => void response.destroy();

  const flush = () => {
    const passed = meter.take();
    if (passed) opened().write(clean(passed));
  };
  const holdUntil = Date.now() + OPENING_HOLD_MS;
  const opening = setTimeout(flush, OPENING_HOLD_MS);

  try {
    for await (const chunk of upstream.body) {
      meter.feed(chunk);
      // This API has no error event to tell the agent with, so nothing more is passed on and the call may be retried.
      const isSpoilt = Boolean(meter.reading.error) && !hasErrorEvents;
      if (!isSpoilt && (meter.hasOutput || Date.now() > holdUntil)) flush();
    }
  } catch (error) {
    const failure = lostConnection(`the reply broke off: ${causeOf(error)}`);
    return { ...seen(), usage: null, failure, deliver: breakOff };
  } finally {
    clearTimeout(opening);
  }

  const rest = meter.finish();
  const error = errorIn(meter, secrets);
  const deliver = () => void opened().end(clean(rest));
  if (!error && meter.reading.isEnding) {
    const isRouted = Object.keys(headers).some((name) => ROUTER_HEADER.test(name));
    return { ...seen(), usage: meter.usage(), failure: null, isRouted, deliver };
  }

  // The reply is incomplete. The connection is cut, since an agent could take a clean end for a complete answer.
  if (!error) {
    const failure = lostConnection(
      isStream
        ? 'the reply ended before the model had finished'
        : `it sent no reply of a model: ${errorMessage(secrets.cleanError(rest))}`,
    );
    return { ...seen(), usage: meter.usage(), failure, deliver: breakOff };
  }

  const refused = turnedDown(error, response, 'an error in the reply');
  const inStream = hasErrorEvents ? deliver : breakOff;
  return {
    ...refused,
    ...seen(),
    usage: meter.isTurnedDown() ? refused.usage : meter.usage(),
    deliver: () => (response.headersSent ? inStream() : refused.deliver()),
  };
}

function unsent(error: unknown, secrets: Secrets): Failure {
  const message = secrets.cleanError(causeOf(error));
  if (!(error instanceof InputError)) return lostConnection(`no response: ${message}`);
  return { kind: error instanceof SignInFailed ? 'down' : 'auth', message, waitMs: null, isOwn: true };
}

/** Makes one try, and streams all but the end of its reply to the agent. It never rejects. */
export async function relay(
  request: PreparedRequest,
  response: ServerResponse,
  sending: SendOptions,
): Promise<TryResult> {
  const { secrets } = sending;
  let usage: TryResult['usage'] = NOTHING_BILLED;

  try {
    const upstream = await sendUpstream(request, { ...sending, onSent: () => (usage = null) });
    if (upstream.status < 300) return await relayReply(upstream, request, response, secrets);
    return turnedDown(await readWhole(upstream, secrets), response);
  } catch (error) {
    const failure = unsent(error, secrets);
    return { status: null, usage, received: '', failure, deliver: () => response.destroy() };
  }
}
