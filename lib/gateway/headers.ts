import type { IncomingHttpHeaders } from 'node:http';

export const CREDENTIAL_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key', 'api-key'];

/** Headers that are about one connection, which a proxy does not pass on. */
const HOP_BY_HOP = /^(host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;
/** What agents read of a provider's headers. The rest may name the account. */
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
