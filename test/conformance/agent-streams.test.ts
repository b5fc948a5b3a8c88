import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { attempt } from '../support/attempt.js';
import { sharedData } from '../support/shared-data.js';
import { standIn } from '../support/stand-in.js';

const recorded = (name: string) => readFileSync(sharedData('agent-streams', name));

/** Plays a CLI's recorded output through the runner. */
function replay(kind: string, stream: string, usageFile?: string) {
  const files = { stream: recorded(`${kind}.${stream}.jsonl`), usage: usageFile ? recorded(usageFile) : '' };
  const agent = standIn(kind, 'cp "$HERE/usage" "$HOME/assay-usage.json"; cat "$HERE/stream"', files);
  return attempt({ agent, isolation: 'none', arm: { tools: ['Read', 'Glob', 'Grep', 'mcp__idx__lookup'] } });
}

/** Every recorded call bills the same tokens. */
function billFor(calls: number, kind: string) {
  return {
    input: 100 * calls,
    cacheRead: 1000 * calls,
    cacheWrite: kind === 'claude' ? 10 * calls : 0,
    output: 20 * calls,
  };
}

describe.each([
  { kind: 'claude', status: 402, tools: ['Grep', 'Read'], reportsFailedUsage: true },
  { kind: 'codex', status: 400, tools: ['Bash'], reportsFailedUsage: false },
  { kind: 'opencode', status: 402, tools: ['Grep', 'Read'], reportsFailedUsage: true },
  {
    kind: 'copilot',
    status: 402,
    tools: ['Grep', 'Read'],
    reportsFailedUsage: false,
    usageFile: 'copilot.ok.usage.json',
  },
  { kind: 'gemini', status: 402, tools: ['Grep', 'Read'], reportsFailedUsage: true },
])('the recorded output of $kind', ({ kind, status, tools, reportsFailedUsage, usageFile }) => {
  test('gives its answer, tools and usage', async () => {
    const { outcome, observation } = await replay(kind, 'ok', usageFile);

    expect(outcome).toBe('ok');
    expect(observation).toMatchObject({
      answer: 'FINAL: the needle is in src/a.txt',
      tools_executed: [...tools, 'mcp__idx__lookup'],
      usage: billFor(tools.length + 2, kind),
      token_source: 'stream-json',
    });
  });

  test('is void, with no answer, when the provider refused', async () => {
    const { outcome, observation } = await replay(kind, `error-${status}`);

    expect(outcome).toBe('api_error');
    expect(observation).toMatchObject({
      answer: null,
      error: expect.stringContaining('scripted refusal: budget exhausted'),
      usage: reportsFailedUsage ? billFor(1, kind) : null,
    });
  });
});
