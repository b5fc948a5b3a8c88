import type { IncomingHttpHeaders } from 'node:http';
import { objectOf, textOf } from '../../base/json.js';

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

/** A provider that asks for a longer wait than this is treated as out of quota, since a run cannot wait so long. */
export const LONGEST_WAIT_MS = 600_000;

const LONGEST_COMPLAINT = 1500;

/** Gemini answers a bad key with 400. */
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
/**
 * Errors that mean that the quota is used up. "exceeded your current quota" is left out, because Gemini also says that
 * for per-minute rate limits.
 */
const QUOTA_USED_UP =
  /insufficient_quota|credit balance|billing_(error|hard_limit|not_active)|usage[_ ]limit|spend(ing)?[_ ](limit|cap)|budget[_ ](has been |limit )?exceeded|key limit exceeded|credits are depleted|insufficient (credits|balance)|PerDay/i;
/** Waiting does not help a request that alone exceeds a limit, or whose text is refused. */
const TOO_LARGE = /request too large|weight_exceeds_budget/i;
const REFUSED_TEXT =
  /flagged|moderation|guardrail|(content|cyber|bio|usage)[_ ](policy|filter)|policy_violation/i;

/** The status that each named error has when it does not come inside a reply. */
const STATUS_OF_NAME: [RegExp, number][] = [
  [/authentication_error|invalid_api_key/, 401],
  [/rate_limit|slow_down|too_many_requests|RESOURCE_EXHAUSTED|insufficient_quota/i, 429],
  [/overloaded|unavailable/i, 503],
  [/invalid_|context_length|_policy|policy_|content_filter|request_too_large/i, 400],
];
/** An error of unknown kind counts as a proxy's 502, because the model may have run and the call may be billed. */
const UNKNOWN_STATUS = 502;

/** The status of an error that came inside a reply with the status 200. */
export function statusInReply(error: unknown): number {
  const { code, status, type, message } = objectOf(error);
  const given = [code, status].map(Number).find((number) => number >= 400 && number < 600);
  const named = [code, status, type, message, error]
    .map((name) => STATUS_OF_NAME.find(([pattern]) => pattern.test(textOf(name)))?.[1])
    .find(Boolean);
  return given ?? named ?? UNKNOWN_STATUS;
}

/** What to change, for provider errors that Assay's own settings cause. */
const ADVICE: [RegExp, string][] = [
  [/max.price/i, 'No host is within the run\'s price, so give the model a higher "price".'],
  [/max_(completion_|output_)?tokens|can only afford/i, 'A lower "defaults.maxOutputTokens" may cure it.'],
];

export function adviceOn(complaint: string): string | undefined {
  return ADVICE.find(([pattern]) => pattern.test(complaint))?.[1];
}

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

export function kindOfFailure(response: ErrorResponse): FailureKind {
  const { status, body } = response;
  // An error that quotes the prompt could match any pattern, so flagged input and long bodies
  // (except a 429's) are ignored.
  const unquoted = body.replace(/"flagged_input":\s*"(\\.|[^"\\])*"/, 'flagged');
  const complaint = status === 429 || unquoted.length <= LONGEST_COMPLAINT ? unquoted : '';
  const waitMs = askedWaitMs(response);

  if (status < 500 && TOO_LARGE.test(complaint)) return 'request';
  if (status === 402) return waitMs !== null && waitMs <= LONGEST_WAIT_MS ? 'busy' : 'quota';
  if (status < 500 && QUOTA_USED_UP.test(complaint)) return 'quota';
  if (status === 403 && REFUSED_TEXT.test(complaint)) return 'request';
  if (status === 401 || status === 403 || BAD_KEY.test(complaint)) return 'auth';
  if (status === 429 && (waitMs ?? 0) > LONGEST_WAIT_MS) return 'quota';
  if ([429, 503, 529].includes(status)) return 'busy';
  return status >= 400 && status < 500 && status !== 408 ? 'request' : 'down';
}
