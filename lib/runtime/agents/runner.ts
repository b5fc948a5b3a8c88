import type { Attempt } from '../../domain/attempt.js';
import type { Disturbance } from '../../domain/disturbance.js';
import type { Outcome } from '../../domain/outcome.js';
import type { Observation } from '../../domain/row.js';
import { needsPathAudit } from '../../domain/sandbox.js';
import type { Transcript } from '../../domain/transcript.js';
import type { GatewayFault } from '../gateway/contract.js';
import { DeclaredTools } from './audit/declared.js';
import { escapedPaths } from './audit/paths.js';
import { auditToolsSent } from './audit/wire.js';
import { converse, type AgentConversation } from './conversation.js';
import { disturbanceOf } from './disturbance.js';
import { meter } from './metering.js';
import { decideOutcome, type AttemptEvidence } from './outcome.js';
import { prepareAgent, type PreparedAgent } from './prepare.js';
import type { AgentRequest } from './request.js';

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

function assess(
  request: AgentRequest,
  prepared: PreparedAgent,
  conversation: AgentConversation,
): AgentResult {
  const { agent, arm, gateway, sandbox, watch } = request;
  const { dialect } = agent.definition;
  const native = arm.native && agent.definition.native;
  const calls = gateway?.calls ?? [];
  const fault = gateway?.fault() ?? null;

  const metered = meter(calls, conversation, request.model?.name);
  const disturbance =
    harnessDisturbance(fault, conversation) ??
    disturbanceOf(conversation, metered.model_calls, request.earlier ?? []);

  const readings = conversation.invocations.map(({ reading }) => reading);
  const printed = readings.flatMap(({ transcript }) => transcript);
  const steps = native && !native.printsSubagents && watch ? watch.conversations.weave(printed) : printed;
  const hooksRun = native?.printsHooks ? readings.flatMap((reading) => [...reading.hooksRun]) : null;

  const declared = dialect && new DeclaredTools(dialect, prepared.context.grant);
  const first = native && { expected: request.setup?.tools, first: watch?.firstTools() ?? null };
  const wire = auditToolsSent(calls, steps, declared, first);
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
      answer: outcome === 'ok' ? conversation.last.reading.answer : null,
      isolation: sandbox.isolation,
      path_audit: auditsPaths ? pathAudit : null,
      ...wire.fields,
      ...metered,
      ...(watch && calls.length > 0
        ? watch.components.fields(hooksRun)
        : { components_seen: null, change_seen: null }),
      remote_servers: null,
    },
    transcript: wire.transcript,
    raw: conversation.invocations.map(({ raw }) => raw).join(''),
  };
}

/** Removes the user's login from a result, since an agent can print it and results get shared. */
function redact(result: AgentResult, secrets: string[]): AgentResult {
  if (secrets.length === 0) return result;

  const clean = secrets.reduce((text, secret) => text.replaceAll(secret, '[login]'), JSON.stringify(result));
  return JSON.parse(clean) as AgentResult;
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
  return redact(assess(request, prepared, conversation), prepared.secrets);
}
