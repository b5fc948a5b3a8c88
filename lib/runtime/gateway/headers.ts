import type { IncomingHttpHeaders } from 'node:http';
import { CREDENTIAL_HEADERS } from '../models/providers/request.js';

/** Headers that are about one connection, which a proxy does not pass on. */
const HOP_BY_HOP = /^(host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;
/** The gateway encodes the bodies itself. */
const ENCODING = /^(content-.*|accept-encoding)$/;
/**
 * Headers that choose the paying account or the kind of service. They are dropped, since an agent may choose neither.
 */
const ACCOUNT =
  /cookie|workspace|organi[sz]ation|project|tenant|account|profile|billing|subscription|service-tier|api-?key|^x-(amzn?|vertex-ai|portkey)-/;
/** The headers that carry an agent's own login. `chatgpt-account-id` is part of Codex's. */
const LOGIN_HEADERS = [...CREDENTIAL_HEADERS, 'chatgpt-account-id'];
/** The response headers that agents need. The rest are dropped, since they may identify the account. */
const FOR_THE_AGENT = /^(content-type|(x-)?request-id|openai-model|x-codex-turn-state|x-reasoning-included)$/;

export function passableHeaders(
  headers: IncomingHttpHeaders,
  isPassed: (name: string) => boolean = () => true,
): IncomingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name) && isPassed(name)),
  );
}

export function headersForAgent(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return passableHeaders(headers, (name) => FOR_THE_AGENT.test(name));
}

/** The agent's headers that go on to the provider. On a login, those include its credential. */
export function headersForProvider(headers: IncomingHttpHeaders, login = false): Record<string, string> {
  const isPassed = (name: string) =>
    LOGIN_HEADERS.includes(name) ? login : !ENCODING.test(name) && !ACCOUNT.test(name);
  const passed = Object.entries(passableHeaders(headers, isPassed));
  return Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));
}
