import { join } from 'node:path';
import { mapKeys } from 'es-toolkit';
import { isObject } from '../../base/json.js';
import type { Attempt } from '../../domain/attempt.js';
import type { Disturbance } from '../../domain/disturbance.js';
import type { Outcome } from '../../domain/outcome.js';
import type { Observation } from '../../domain/row.js';
import { needsPathAudit } from '../../domain/sandbox.js';
import type { Transcript } from '../../domain/transcript.js';
import { CLOSING_REPLY, type GatewayFault } from '../gateway/contract.js';
import { withoutValues } from '../models/providers/secrets.js';
import { HOOK_LOG } from '../setup/hooks.js';
import { DeclaredTools } from './audit/declared.js';
import { escapedPaths } from './audit/paths.js';
import { auditToolsSent } from './audit/wire.js';
import { converse, type AgentConversation } from './conversation.js';
import { disturbanceOf } from './disturbance.js';
import { meter } from './metering.js';
import { decideOutcome, type AttemptEvidence } from './outcome.js';
import { prepareAgent, type PreparedAgent } from './prepare.js';
import { nativeOf, type AgentRequest } from './request.js';
import type { ParsedOutput } from './stream/reading.js';

export type { AgentRequest } from './request.js';

export interface AgentResult {
  outcome: Outcome;
  /** Set when the fault will hit every other cell too. */
  stop: Attempt['stop'];
  stopReason?: string;
  disturbance: Disturbance | null;
  observation: Observation;
  transcript: Transcript;
  /** The agent's standard output, up to 8 MB for each invocation. */
  raw: string;
}

export function withOutcome<Result extends AgentResult>(
  result: Result,
  outcome: Outcome,
  error: string,
): Result {
  return { ...result, outcome, observation: { ...result.observation, error } };
}

/**
 * Whether a fault stops the whole run. A `price` fault is reported as `auth`, since it stops the run in the same way.
 */
function stopOf(fault: GatewayFault | null): AgentResult['stop'] {
  if (fault?.kind === 'quota') return 'quota';
  return fault?.kind === 'auth' || fault?.kind === 'price' ? 'auth' : null;
}

function answerPlace({ produces }: AgentRequest, { context }: PreparedAgent): AttemptEvidence['answerIn'] {
  if (produces === 'patch') return 'none';
  return context.answerFile ? 'file' : 'reply';
}

/** Throws for a call that could not be reserved or recorded, unless the agent finished all the same. */
function harnessDisturbance(fault: GatewayFault | null, { last }: AgentConversation): Disturbance | null {
  if (fault?.kind !== 'harness') return null;
  if (last.interrupted || last.reading.answer === null) throw new Error(fault.message);
  return { kind: 'disk', reason: fault.message, isCertain: true };
}

/** What the agent printed, with what only its model calls show. */
function stepsOf(request: AgentRequest, readings: ParsedOutput[]): Transcript {
  const { agent, watch } = request;
  const printed = readings
    .flatMap(({ transcript }) => transcript)
    .filter((step) => step.type !== 'text' || step.text !== CLOSING_REPLY);
  if (!watch) return printed;

  const own = agent.definition.complete?.(printed, watch.conversations.ownSteps()) ?? printed;
  const native = nativeOf(request);
  return native && !native.printsSubagents ? watch.conversations.weave(own) : own;
}

/** An attempt that Assay closed has the last thing that the model said as its answer. */
function answerOf({ last }: AgentConversation, steps: Transcript): string | null {
  if (last.reading.answer !== CLOSING_REPLY) return last.reading.answer;
  return steps.flatMap((step) => (step.type === 'text' && !step.subagent ? step.text : [])).at(-1) ?? '';
}

function assess(
  request: AgentRequest,
  prepared: PreparedAgent,
  conversation: AgentConversation,
  tracedHooks: string[],
): AgentResult {
  const { agent, gateway, sandbox, watch } = request;
  const { dialect } = agent.definition;
  const native = nativeOf(request);
  const calls = gateway?.calls ?? [];
  const fault = gateway?.fault() ?? null;

  const metered = meter(calls, conversation, request.model?.name);
  const disturbance =
    harnessDisturbance(fault, conversation) ??
    disturbanceOf(conversation, metered.model_calls, request.earlier ?? []);

  const readings = conversation.invocations.map(({ reading }) => reading);
  const steps = stepsOf(request, readings);
  const hooksRun = native?.printsHooks ? readings.flatMap((reading) => [...reading.hooksRun]) : null;

  const declared = dialect && new DeclaredTools(dialect, prepared.context.grant);
  const nativeTools = native && { expected: request.setup?.tools, first: watch?.firstTools() ?? null };
  const wire = auditToolsSent(calls, steps, declared, nativeTools);
  const auditsPaths = needsPathAudit(sandbox.capabilities);
  const readable = [...agent.mounts, ...(request.toolchain ?? []), sandbox.inside.store];
  const pathAudit = steps.length > 0 ? 'audited' : 'unavailable';

  const { outcome, error } = decideOutcome({
    conversation,
    calls,
    fault,
    disturbance,
    answerIn: answerPlace(request, prepared),
    isKnown: dialect !== null,
    escapedTools: wire.escaped,
    missingTools: wire.missing,
    escapedPaths: auditsPaths ? escapedPaths(wire.transcript, sandbox.inside, readable) : [],
  });

  return {
    outcome,
    stop: stopOf(fault),
    stopReason: stopOf(fault) ? fault?.message : undefined,
    disturbance,
    observation: {
      error,
      answer: outcome === 'ok' ? answerOf(conversation, steps) : null,
      isolation: sandbox.isolation,
      path_audit: auditsPaths ? pathAudit : null,
      ...wire.fields,
      ...metered,
      ...(watch?.hasSetup && calls.length > 0
        ? watch.components.fields(hooksRun, tracedHooks)
        : { components_seen: null, change_seen: null }),
      remote_servers: null,
    },
    transcript: wire.transcript,
    raw: conversation.invocations.map(({ raw }) => raw).join(''),
  };
}

/** Removes the user's credentials from a result, since an agent can print it and results get shared. */
function redact(result: AgentResult, secrets: string[]): AgentResult {
  if (secrets.length === 0) return result;

  const clean = (text: string) => withoutValues(text, secrets, '[login]');
  const cleanEntry = (_key: string, value: unknown) => {
    if (typeof value === 'string') return clean(value);
    return isObject(value) ? mapKeys(value, (_entry, key) => clean(key)) : value;
  };
  return JSON.parse(JSON.stringify(result, cleanEntry)) as AgentResult;
}

/**
 * Runs one attempt in the sandbox, and closes the gateway. No process of the agent is left when it settles.
 * It throws the signal's reason when that aborts, and an error when the harness itself failed.
 */
export async function runAgent(request: AgentRequest): Promise<AgentResult> {
  let prepared: PreparedAgent;
  let conversation: AgentConversation;

  try {
    request.signal.throwIfAborted();
    prepared = await prepareAgent(request);
    conversation = await converse(request, prepared);
  } finally {
    await request.gateway?.close();
  }

  // An answer that was complete before the abort is paid work, and is kept.
  if (conversation.last.interrupted || conversation.last.reading.answer === null)
    request.signal.throwIfAborted();

  const { sandbox, workplace } = request;
  // A workplace goes on to run its check, and its files are kept.
  if (workplace && prepared.loginFiles.length > 0)
    await sandbox.run({ argv: ['rm', '-f', ...prepared.loginFiles] });

  const traced = request.watch?.hasSetup ? await sandbox.readFile(join(sandbox.inside.home, HOOK_LOG)) : null;
  return redact(
    assess(request, prepared, conversation, traced?.toString().split('\n') ?? []),
    prepared.secrets,
  );
}
