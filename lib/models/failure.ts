import type { IncomingHttpHeaders } from 'node:http';

/**
 * Why a provider did not answer.
 * `busy` and `down` may pass with time. `request` is about this one request, and is for the agent to deal with.
 */
export type FailureKind = 'auth' | 'quota' | 'busy' | 'down' | 'request';

export interface ErrorResponse {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A provider that asks for a longer wait has run out of something that a run cannot wait for. */
export const LONGEST_WAIT_MS = 600_000;

const LONGEST_COMPLAINT = 1500;

/** Gemini answers a bad key with 400. */
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
/** Gemini says "exceeded your current quota" of a limit by the minute too, so those words are not here. */
const SPENT =
  /insufficient_quota|credit balance|billing_(error|hard_limit|not_active)|usage[_ ]limit|spend(ing)?[_ ](limit|cap)|budget[_ ](has been )?exceeded|PerDay/i;
const INVALID = /invalid_(request|prompt|argument)|context_length/i;
const BUSY = /rate_limit|overloaded|RESOURCE_EXHAUSTED/i;

/** How long the provider asks us to wait, or null when it does not say. */
export function askedWaitMs({ headers, body }: ErrorResponse): number | null {
  const after = headers['retry-after'] ?? '';
  const waits = [
    Number.parseFloat(String(headers['retry-after-ms'])),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];

  const asked = waits.find((wait) => Number.isFinite(wait));
  return asked === undefined ? null : Math.max(0, asked);
}

/** The status is 200 for an error that came inside a reply. */
export function kindOfFailure(response: ErrorResponse): FailureKind {
  const { status, body } = response;
  // A long complaint about a request may quote the prompt, which can hold any words.
  const complaint = status === 429 || body.length <= LONGEST_COMPLAINT ? body : '';

  if (status === 402 || (status < 500 && SPENT.test(complaint))) return 'quota';
  if (status === 401 || status === 403 || BAD_KEY.test(complaint)) return 'auth';
  if (status === 429 && (askedWaitMs(response) ?? 0) > LONGEST_WAIT_MS) return 'quota';
  if ([429, 503, 529].includes(status) || (status === 200 && BUSY.test(body))) return 'busy';
  if (status === 200 && INVALID.test(body)) return 'request';
  return status >= 400 && status < 500 && status !== 408 ? 'request' : 'down';
}
