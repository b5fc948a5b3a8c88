import { expect, it } from '@jest/globals';
import { decideOutcome, type AttemptEvidence } from '../../../lib/runtime/agents/outcome.js';

function timedOutAfter(elapsedMs: number, lastCall: { status: number | null; durationMs: number }): string {
  const last = { reading: { transcript: [] } };
  const evidence = {
    conversation: { timedOut: true, elapsedMs, endedAt: elapsedMs, stalledMs: 0, last, invocations: [last] },
    calls: [{ ...lastCall, startedAt: elapsedMs - lastCall.durationMs, error: 'ended' }],
    ...{ fault: null, escapedTools: [], missingTools: [], escapedPaths: [] },
  };
  return decideOutcome(evidence as unknown as AttemptEvidence).outcome;
}

it('blames a timeout on a provider that sent nothing for most of it, and otherwise on the agent', () => {
  expect(timedOutAfter(600_000, { status: null, durationMs: 590_000 })).toBe('api_error');
  expect(timedOutAfter(600_000, { status: null, durationMs: 200_000 })).toBe('timeout');
  expect(timedOutAfter(600_000, { status: 200, durationMs: 590_000 })).toBe('timeout');
  expect(timedOutAfter(30_000, { status: null, durationMs: 29_000 })).toBe('timeout');
});
