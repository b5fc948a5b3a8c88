import { stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { known } from '../../base/lists.js';
import type { Sandbox } from '../../domain/sandbox.js';
import { withoutThoughts } from '../models/thoughts.js';
import { watchDeadline, type Timing } from './deadline.js';
import { runInvocation, type Invocation } from './invocation.js';
import type { PreparedAgent } from './prepare.js';
import { nativeOf, type AgentRequest } from './request.js';
import { MAX_ANSWER_BYTES } from './stream/reading.js';

/** An attempt's invocations: the first start of the agent's program, and each continuation. */
export interface AgentConversation extends Timing {
  invocations: Invocation[];
  last: Invocation;
  /** The agent was ended by its time limit, and not by an earlier cancellation or fault. */
  timedOut: boolean;
  /** When the agent ended or was told to, in milliseconds since the epoch. */
  endedAt: number;
}

function promptFor(request: AgentRequest, answerFile: string | null, continuation: number): string {
  const destination = `Write your final answer to the file ${answerFile ?? ''}. Change no other file.`;
  const asksForFile = answerFile !== null && request.produces === 'answer';
  const preface = nativeOf(request)?.takesSystemPrompt ? null : request.systemPrompt;
  const question = known([preface, request.prompt]).join('\n\n');
  if (continuation === 0) return asksForFile ? `${question}\n\n${destination}` : question;

  const reminder = `You stopped without an answer. ${asksForFile ? destination : 'Give your final answer now.'}`;
  // Assay cannot reopen the conversation of an agent that it does not know, so that one gets the question again.
  return request.agent.definition.dialect ? reminder : `${question}\n\n${reminder}`;
}

/** The answer file's size. It is checked before reading, so that an oversized file is never loaded into memory. */
async function sizeOf(answerFile: string, { inside, outside }: Sandbox): Promise<number> {
  const stats = await stat(join(outside.tmp, relative(inside.tmp, answerFile))).catch(() => null);
  return stats?.size ?? 0;
}

/** Reads the agent's usage and answer files into `reading`, and leaves `answer` as trimmed text or null. */
async function collect(
  { agent, model, sandbox, produces }: AgentRequest,
  answerFile: string | null,
  { reading }: Invocation,
) {
  const { usageFile } = agent.definition;
  if (usageFile) {
    const report = await sandbox.readFile(join(sandbox.inside.home, usageFile.name));
    reading.usage = report && usageFile.parse(report.toString('utf8'));
  }

  const bytes = answerFile ? await sizeOf(answerFile, sandbox) : Buffer.byteLength(reading.answer ?? '');
  const isTooLong = bytes > MAX_ANSWER_BYTES;
  if (isTooLong && produces === 'answer') reading.overflowed = true;

  const reply = model && reading.answer ? withoutThoughts(reading.answer) : reading.answer;
  const answer = answerFile && !isTooLong ? await sandbox.readFile(answerFile) : reply;
  reading.answer = reading.overflowed || isTooLong ? null : answer?.toString().trim() || null;
}

function stoppedShort({ reading, overLimit }: Invocation): boolean {
  const isSound = reading.finished && !reading.apiError && !reading.backendError && !reading.overflowed;
  return isSound && !overLimit && reading.answer === null;
}

/** Runs the agent, and continues it while it stops without an answer. One time limit covers all invocations. */
export async function converse(request: AgentRequest, prepared: PreparedAgent): Promise<AgentConversation> {
  const { agent, arm, gateway, sandbox } = request;
  const { answerFile } = prepared.context;
  const deadline = watchDeadline(request.clock, arm.timeoutMs);
  const stop = AbortSignal.any([request.signal, deadline.passed, ...(gateway ? [gateway.faulted] : [])]);
  const invocations: Invocation[] = [];

  let stoppedAt: number | undefined;
  const noteStop = () => (stoppedAt = Date.now());
  stop.addEventListener('abort', noteStop);

  try {
    for (;;) {
      const command = {
        ...prepared.commandFor(invocations.length),
        stdin: promptFor(request, answerFile, invocations.length),
      };
      const last = await runInvocation(sandbox, command, agent.definition.reader(request.produces), stop);
      const endedAt = stoppedAt ?? Date.now();
      await collect(request, answerFile, last);
      invocations.push(last);

      const mayContinue = request.produces === 'answer' && invocations.length <= arm.continuationBudget;
      if (mayContinue && stoppedShort(last) && !stop.aborted) continue;

      const timedOut = last.interrupted && stop.reason === deadline.passed.reason;
      return { ...deadline.stop(), invocations, last, timedOut, endedAt };
    }
  } finally {
    deadline.stop();
    stop.removeEventListener('abort', noteStop);
  }
}
