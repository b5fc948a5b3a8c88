/** What the graders of a plugin's case look at, in the forms that `claude plugin eval` gives it. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Submission } from '../../../domain/grading.js';
import type { Transcript } from '../../../domain/transcript.js';
import type { ToolStep } from '../../../runtime/agents/stream/reading.js';
import { mockReply, violationOf } from '../../../runtime/backends/mock-reply.js';
import { changesIn } from '../../../runtime/sandbox/patch-changes.js';
import { applyPatch } from '../../../runtime/sandbox/work/apply-patch.js';
import { readWorkspaceFile } from '../../tasks/check/files.js';
import { inFreshSandbox, type Workspace } from '../../tasks/check/workspace.js';
import { filesReadBy, type CaseKey, type Target } from './case-schema.js';
import { runScaffold } from './scaffold.js';

const CLAUDE_NAMES: Record<string, string> = { skill: 'Skill', task: 'Agent' };
const ENOUGH_OF_A_REPLY = 100;

export interface CaseEvidence {
  calls: ToolStep[];
  created: string[];
  /** Null for a file that is not there. */
  textOf: (target: Target) => string | null;
  /** How a call broke a mock's `expect`. */
  violation: string | undefined;
}

function pluginToolName({ plugin, servers }: CaseKey, server: string, tool: string): string {
  const name = servers.includes(server) ? `plugin_${plugin}_${server}` : server;
  return `mcp__${name.replace(/[^\w-]/g, '_')}__${tool}`;
}

/** A transcript with Claude Code's names for tools, which are those that cases are written with. */
function inClaudeNames(transcript: Transcript, key: CaseKey): Transcript {
  return transcript.map((step) => {
    if (step.type !== 'tool') return step;

    const [, server, tool = ''] = /^mcp__(.+?)__(.+)$/.exec(step.tool) ?? [];
    const isRenamed = server !== undefined && step.status !== 'denied';
    return {
      ...step,
      tool: isRenamed ? pluginToolName(key, server, tool) : (CLAUDE_NAMES[step.tool] ?? step.tool),
    };
  });
}

function traceOf(transcript: Transcript): string {
  const line = (role: string, block: object) =>
    JSON.stringify({ type: role, message: { role, content: [block] } });
  const lines = transcript.flatMap((step, index) => {
    if (step.type === 'text') return line('assistant', { type: 'text', text: step.text });

    const id = `call_${index}`;
    return [
      line('assistant', { type: 'tool_use', id, name: step.tool, input: step.input }),
      line('user', {
        tool_use_id: id,
        type: 'tool_result',
        content: step.output,
        is_error: step.status !== 'ok',
      }),
    ];
  });
  return lines.join('\n');
}

/** The calls that reached a mock, which are those whose result is its reply. */
function mockCalls({ item: { mocks = {} } }: Submission, key: CaseKey, calls: ToolStep[]) {
  const byName = new Map(
    Object.entries(mocks).flatMap(([server, tools]) =>
      Object.entries(tools).map(([tool, mock]) => [pluginToolName(key, server, tool), mock] as const),
    ),
  );

  return calls.flatMap(({ tool, input, output, status }) => {
    const mock = byName.get(tool);
    if (!mock) return [];

    const { text, isError } = mockReply(mock, input);
    if (status !== 'ok' && !output.includes(text.slice(0, ENOUGH_OF_A_REPLY))) return [];
    const line = JSON.stringify({
      tool,
      input,
      output: text,
      ...(isError && { isError }),
      verdict: isError ? 'tool_error' : 'ok',
    });
    const violation = violationOf(mock, input);
    return { line, violation: violation && `${tool}: ${violation}` };
  });
}

export async function caseEvidence(
  submission: Submission,
  key: CaseKey,
  workspace: Workspace,
): Promise<CaseEvidence> {
  const patch = submission.patch ?? Buffer.alloc(0);
  const transcript = inClaudeNames(submission.transcript, key);
  const calls = transcript.filter((step) => step.type === 'tool');
  const mocked = mockCalls(submission, key, calls);

  const added = changesIn(patch).flatMap(({ kind, path }) => (kind === 'added' ? path : []));
  const created = key.scaffold
    ? await inFreshSandbox(workspace, async (sandbox) => {
        await runScaffold(key, sandbox, (id) => workspace.tree(id));
        return added.filter((path) => !existsSync(join(sandbox.outside.workspace, path)));
      })
    : added;

  const files = new Map<string, string | null>();
  if (filesReadBy(key).length > 0) {
    await inFreshSandbox(workspace, async (sandbox) => {
      await applyPatch(sandbox, patch);
      for (const path of filesReadBy(key)) files.set(path, await readWorkspaceFile(sandbox, path));
    });
  }

  const texts = {
    last_message: submission.answer,
    trace: traceOf(transcript),
    files: created.join('\n'),
    mock_calls: mocked.map(({ line }) => line).join('\n'),
  };
  return {
    calls,
    created,
    textOf: (target) => (typeof target === 'string' ? texts[target] : (files.get(target.path) ?? null)),
    violation: mocked.find(({ violation }) => violation)?.violation,
  };
}
