import { listOf } from '../../base/input-error.js';
import { NOT_STARTED_EXIT_CODES } from '../../base/processes.js';
import { outcomeOfDisturbance, type Disturbance } from '../../domain/disturbance.js';
import { classOf, type Outcome } from '../../domain/outcome.js';
import type { ModelCall } from '../../domain/spending-account.js';
import type { GatewayFault } from '../gateway/contract.js';
import { cutByCap } from '../gateway/faults.js';
import { wasKilled } from '../sandbox/host/signs.js';
import type { AgentConversation } from './conversation.js';
import type { Invocation } from './invocation.js';
import { CUT_OFF, MAX_ANSWER_MB, MAX_STREAM_MB } from './stream/reading.js';

/**
 * A provider that has sent nothing for longer than this, and for most of the attempt, counts as down rather than slow.
 */
const LONGEST_SILENCE_MS = 120_000;
const MAX_REASON_CHARACTERS = 2000;

export interface AttemptEvidence {
  conversation: AgentConversation;
  calls: ModelCall[];
  fault: GatewayFault | null;
  disturbance: Disturbance | null;
  /** Where the answer is expected; `none` for an item that is graded by its patch. */
  answerIn: 'reply' | 'file' | 'none';
  /** Assay can parse this agent's output, and so knows that its answer is the model's last reply. */
  isKnown: boolean;
  escapedTools: string[];
  missingTools: string[];
  escapedPaths: string[];
}

export interface AttemptEnding {
  outcome: Outcome;
  error: string | null;
}

function ending(outcome: Outcome, reason: string): AttemptEnding {
  return { outcome, error: reason.trim().slice(0, MAX_REASON_CHARACTERS) };
}

function hasFailed(call: ModelCall): boolean {
  return call.error !== null || call.status === null || call.status >= 400;
}

function describeExit({ exitCode, stderr }: Invocation): string {
  const how = wasKilled(exitCode) ? 'was killed' : `exited with code ${exitCode}`;
  return `The agent ${how} before it finished. ${stderr.trim().slice(-1000)}`;
}

/** The void outcome of an attempt whose tools or file access did not match its arm, whatever it answered. Else null. */
function auditEnding({
  escapedTools,
  missingTools,
  escapedPaths,
  conversation,
}: AttemptEvidence): AttemptEnding | null {
  if (escapedTools.length > 0) {
    return ending('tool_escape', `The model was sent ${listOf(escapedTools)}, which the arm does not grant.`);
  }
  if (escapedPaths.length > 0) {
    return ending('sandbox_escape', `The agent touched ${listOf(escapedPaths)}, outside its workspace.`);
  }
  if (missingTools.length > 0) {
    return ending('tools_missing', `The model was not sent ${listOf(missingTools)}, which the arm grants.`);
  }

  const backendError = conversation.invocations.map(({ reading }) => reading.backendError).find(Boolean);
  return backendError ? ending('tools_missing', backendError) : null;
}

function timeLimit(
  { elapsedMs, stalledMs }: AgentConversation,
  lastCall: ModelCall | undefined,
): AttemptEnding {
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;

  const silenceMs = lastCall?.status === null ? lastCall.durationMs : 0;
  if (stalledMs === 0 && silenceMs > Math.max(LONGEST_SILENCE_MS, elapsedMs / 2)) {
    return ending('api_error', `The provider sent nothing for ${seconds(silenceMs)}, until the time limit.`);
  }

  return stalledMs > 0
    ? ending('host_stalled', `The host was starved or asleep for ${seconds(stalledMs)} of the attempt.`)
    : ending('timeout', `The agent was ended at its time limit, after ${seconds(elapsedMs)}.`);
}

function unfinished({ conversation: { last }, calls, isKnown }: AttemptEvidence): AttemptEnding {
  const { exitCode, reading } = last;
  const neverBegan = isKnown && calls.length === 0 && reading.transcript.length === 0;
  const isNotStarted = exitCode !== null && NOT_STARTED_EXIT_CODES.includes(exitCode);
  return ending(neverBegan || isNotStarted ? 'spawn_error' : 'no_result', describeExit(last));
}

function noAnswerReason({ conversation: { last }, answerIn }: AttemptEvidence): string {
  const reported = last.reading.unanswered ?? last.reading.apiError;
  if (reported) return reported;
  if (answerIn === 'file') return 'The agent wrote no answer file.';
  if (last.reading.transcript.at(-1)?.type === 'tool')
    return 'The agent ended on a tool call, with no answer.';
  return 'The agent ended with no answer.';
}

/** The outcome from the agent's own behaviour, before gateway faults and audits are considered. */
function agentEnding(evidence: AttemptEvidence): AttemptEnding {
  const { conversation, calls, answerIn, isKnown } = evidence;
  const { reading } = conversation.last;
  const lastCall = calls.at(-1);

  if (reading.overflowed)
    return ending(
      'no_result',
      `The answer is over the limit of ${MAX_ANSWER_MB} MB, or the whole output over ${MAX_STREAM_MB} MB.`,
    );
  if (conversation.timedOut) return timeLimit(conversation, lastCall);
  if (isKnown && lastCall?.truncated && answerIn === 'reply') return ending('no_result', CUT_OFF);
  // Some agents report an empty or cut-off reply as an API error. It is not one if the gateway saw a final reply.
  const gotFinalReply = lastCall !== undefined && !hasFailed(lastCall) && lastCall.toolsCalled.length === 0;
  if (reading.apiError && !gotFinalReply) return ending('api_error', reading.apiError);
  if (!reading.finished) return unfinished(evidence);
  if (reading.answer === null && answerIn !== 'none') return ending('no_result', noAnswerReason(evidence));
  return { outcome: 'ok', error: null };
}

/** The last call, if it failed before the agent ended. A call that failed because the agent ended does not count. */
function unrecoveredCall({ calls, conversation }: AttemptEvidence): ModelCall | null {
  const last = calls.at(-1);
  return last && hasFailed(last) && last.startedAt + last.durationMs < conversation.endedAt ? last : null;
}

/** A call to a further model that the provider always turned down. The agent went on without that subagent or side task. */
function neverAnswered(calls: ModelCall[]): ModelCall | undefined {
  const answering = new Set(calls.filter((call) => !hasFailed(call)).map(({ model }) => model));
  return answering.size > 0
    ? calls.find(({ model, status }) => !answering.has(model) && (status ?? 0) >= 400)
    : undefined;
}

/** Makes a failure void when the host could have caused it. */
function unlessDisturbed(own: AttemptEnding, disturbance: Disturbance | null): AttemptEnding {
  if (!disturbance || classOf(own.outcome) !== 'failed') return own;
  return ending(outcomeOfDisturbance(disturbance), `${disturbance.reason} ${own.error ?? ''}`);
}

/** Decides an attempt's outcome. A fault of the provider, the cap or the host is never the agent's failure. */
export function decideOutcome(evidence: AttemptEvidence): AttemptEnding {
  const { conversation, fault, calls } = evidence;
  const own = agentEnding(evidence);
  // If every model call failed, the agent's output can only be an error message and not an answer.
  const isAnswered = own.outcome === 'ok' && !(calls.length > 0 && calls.every(hasFailed));

  // A reply that the cap cut off voids the attempt, whatever answer the agent went on to give.
  const isCutByCap = calls.some((call) => cutByCap(call) !== null);

  if (fault && (conversation.last.interrupted || !isAnswered || isCutByCap)) {
    return ending(fault.kind === 'cap' ? 'halted' : 'api_error', fault.message);
  }

  const broken = auditEnding(evidence);
  if (broken) return broken;

  const refused = neverAnswered(calls);
  if (refused)
    return ending(
      'api_error',
      `No call to the model "${refused.model}" was answered: ${refused.error ?? ''}`,
    );

  const { overLimit } = conversation.last;
  if (overLimit) return ending('no_result', `The agent was ended for using over ${overLimit}, its limit.`);

  const failed = isAnswered ? null : unrecoveredCall(evidence);
  if (!failed) return unlessDisturbed(own, evidence.disturbance);
  return ending(
    'api_error',
    `The last model call failed: ${failed.error ?? `status ${failed.status ?? 'unknown'}`}`,
  );
}
