import { difference, uniq } from 'es-toolkit';
import type { Observation } from '../../../domain/row.js';
import type { ModelCall } from '../../../domain/spending-account.js';
import type { Transcript } from '../../../domain/transcript.js';
import type { ToolStep } from '../stream/reading.js';
import type { DeclaredTools } from './declared.js';

export interface WireAudit {
  /** Tools that the model was sent although the arm does not grant them. */
  escaped: string[];
  /** Granted tools that were missing from at least one model call. */
  missing: string[];
  /** The transcript in Assay's tool names, with calls to ungranted tools marked as denied. */
  transcript: Transcript;
  fields: Pick<Observation, 'available_tools' | 'tools_executed' | 'tools_denied' | 'tool_audit'>;
}

function offeredIn(calls: ModelCall[]): string[] {
  return uniq(calls.flatMap((call) => call.toolsOffered));
}

/** For an agent whose tool names Assay does not know: they are recorded, but not checked against the grant. */
function observe(calls: ModelCall[], transcript: Transcript): WireAudit {
  const isSeen = calls.length > 0;

  return {
    escaped: [],
    missing: [],
    transcript,
    fields: {
      available_tools: isSeen ? offeredIn(calls) : null,
      tools_executed: isSeen ? calls.flatMap((call) => call.toolsCalled) : null,
      tools_denied: null,
      tool_audit: isSeen ? 'observed' : 'unavailable',
    },
  };
}

function missingIn(calls: ModelCall[], declared: DeclaredTools): string[] {
  // A call with no tools at all is a side task, such as a summary, unless every call is like that.
  const withTools = calls.filter((call) => call.toolsOffered.length > 0);
  const judged = withTools.length > 0 ? withTools : calls;
  return uniq(judged.flatMap((call) => declared.missingFrom(call.toolsOffered)));
}

/** A native agent chooses its own tools, so its first request is compared with the one that preflight saw. */
function againstPreflight(expected: string[] | undefined, first: string[] | null) {
  if (!expected || !first) return { escaped: [], missing: [] };
  return { escaped: difference(first, expected), missing: difference(expected, first) };
}

/** Checks the tools in every model call against those that the agent declares for the grant. */
export function auditToolsSent(
  calls: ModelCall[],
  raw: Transcript,
  declared: DeclaredTools | null,
  native?: { expected: string[] | undefined; first: string[] | null },
): WireAudit {
  if (!declared) return observe(calls, raw);

  const offered = offeredIn(calls);
  const isAvailable = (name: string) => declared.allows(name) || offered.includes(name);
  const rename = (name: string) => declared.assayName(name);

  const transcript = raw.map((step) => {
    if (step.type === 'text') return step;
    const isDenied = step.status === 'error' && !isAvailable(step.tool);
    return { ...step, tool: rename(step.tool), status: isDenied ? 'denied' : step.status } satisfies ToolStep;
  });
  const steps = transcript.filter((step) => step.type === 'tool');
  const denied = steps.filter((step) => step.status === 'denied').map((step) => step.tool);
  // Some agents print no event for a call that they refuse.
  const refused = calls.flatMap((call) => call.toolsCalled).filter((name) => !isAvailable(name));
  const isSeen = calls.length > 0 || steps.length > 0;

  return {
    ...(native
      ? againstPreflight(native.expected, native.first)
      : { escaped: offered.filter((name) => !declared.allows(name)), missing: missingIn(calls, declared) }),
    transcript,
    fields: {
      available_tools: calls.length > 0 ? uniq(offered.map(rename)) : null,
      tools_executed: isSeen
        ? steps.filter((step) => step.status !== 'denied').map(({ tool }) => tool)
        : null,
      tools_denied: isSeen ? uniq([...denied, ...refused.map(rename)]) : null,
      tool_audit: isSeen ? 'audited' : 'unavailable',
    },
  };
}
