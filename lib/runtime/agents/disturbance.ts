import { textsWithin } from '../../base/json.js';
import type { EarlierAttempt } from '../../domain/attempt.js';
import { gravest, type Disturbance } from '../../domain/disturbance.js';
import type { Transcript } from '../../domain/transcript.js';
import { KILLED_PROCESS } from '../sandbox/host/signs.js';
import type { AgentConversation } from './conversation.js';

/** The same sign at the same point of this many attempts in a row is the agent's doing: a host is not so regular. */
const REPEATS = 3;

const SENDS_SIGNAL = /\b(p?kill|killall)\b/;
const TOOL_WAS_KILLED = /^Exit code:? 137\b/m;

function sendsSignal(input: unknown): boolean {
  return textsWithin(input).some((text) => SENDS_SIGNAL.test(text));
}

/** Whether the agent's last act was to send a signal, as with a `pkill node` that hits the agent too. */
function endsOnSignal(transcript: Transcript): boolean {
  const step = transcript.at(-1);
  return step?.type === 'tool' && step.status === 'error' && sendsSignal(step.input);
}

function hasKilledTool(transcript: Transcript): boolean {
  return transcript.some(
    (step) =>
      step.type === 'tool' &&
      step.status === 'error' &&
      TOOL_WAS_KILLED.test(step.output) &&
      !sendsSignal(step.input),
  );
}

/** A short stall explains neither a time limit nor a wrong answer. It can explain a crash, by a broken connection. */
function weighStall(stall: Disturbance, { stalledMs, last, timedOut }: AgentConversation): Disturbance[] {
  if (stalledMs > 0) return [{ ...stall, isCertain: true }];
  return timedOut || last.reading.finished ? [] : [stall];
}

/** What the host did during an attempt that could explain a failure or a wrong answer. Null when it did nothing. */
export function disturbanceOf(
  conversation: AgentConversation,
  modelCalls: number | null,
  earlier: readonly EarlierAttempt[],
): Disturbance | null {
  if (conversation.last.overLimit) return null;

  const transcript = conversation.invocations.flatMap(({ reading }) => reading.transcript);
  const seen = conversation.invocations
    .flatMap(({ disturbances }) => disturbances)
    .flatMap((found) => (found.kind === 'stall' ? weighStall(found, conversation) : [found]));

  const found = gravest([...seen, ...(hasKilledTool(transcript) ? [KILLED_PROCESS] : [])]);
  if (!found || found.isCertain) return found;
  if (endsOnSignal(transcript)) return null;

  const alike = earlier
    .slice(1 - REPEATS)
    .filter(({ disturbance, model_calls }) => disturbance?.kind === found.kind && model_calls === modelCalls);
  return alike.length === REPEATS - 1 ? null : found;
}
