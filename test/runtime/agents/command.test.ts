import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { isRunning } from '../../../lib/base/processes.js';
import { attempt, nodeAgent, PROVIDER_KEY, SEARCH_TOOL } from '../../support/attempt.js';
import { atEnd, scratchFolder } from '../../support/scratch.js';

const shell = (line: string) => ({ kind: 'command', command: ['sh', '-c', line] });

describe('a command agent', () => {
  test('gets a long prompt that starts with a dash on standard input, which is then closed', async () => {
    const prompt = `--help ${'é\u2028'.repeat(200_000)} end`;
    const { outcome, observation } = await attempt({ agent: shell('cat'), prompt });

    expect(outcome).toBe('ok');
    expect(observation.answer === prompt).toBe(true);
    expect(observation).toMatchObject({
      usage: null,
      token_source: 'unmeasured',
      tool_audit: 'unavailable',
      path_audit: 'unavailable',
    });
  });

  test("sees its grant, its backends and the gateway, and nothing of the operator's environment", async () => {
    const { observation, workspace } = await attempt({
      agent: nodeAgent(
        `import { readFileSync } from 'node:fs';
         const mcp = JSON.parse(readFileSync(process.env.ASSAY_MCP_CONFIG, 'utf8'));
         console.log(JSON.stringify({ env: process.env, mcp }));`,
        { env: { MINE: 'kept', OPENAI_BASE_URL: 'http://elsewhere.invalid' } },
      ),
      arm: { tools: ['Glob', 'Grep', SEARCH_TOOL] },
      env: { OPERATORS_SECRET: 'planted' },
    });
    const { env, mcp } = JSON.parse(observation.answer ?? '') as {
      env: Record<string, string>;
      mcp: unknown;
    };
    const base = env.ANTHROPIC_BASE_URL ?? '';

    expect(env).toMatchObject({
      ASSAY_MODEL: 'scripted-model',
      ASSAY_TOOLS: `Glob,Grep,${SEARCH_TOOL}`,
      OPENAI_BASE_URL: `${base}/v1`,
      MINE: 'kept',
      PWD: workspace,
    });
    expect(mcp).toEqual({ mcpServers: { idx: { type: 'http', url: `${base}/mcp/idx` } } });
    expect(observation.answer).not.toMatch(new RegExp(`planted|${PROVIDER_KEY}|_PROXY`));
  });

  test('is pointed at the gateway as its proxy when hosts are allowed', async () => {
    const agent = shell('echo "$HTTPS_PROXY $ANTHROPIC_BASE_URL"');
    const { observation } = await attempt({ agent, allowHosts: ['allowed.invalid'] });
    const [proxy, base = ''] = observation.answer?.split(' ') ?? [];

    expect(proxy).toBe(new URL(base).origin);
  });

  test('runs a script of the repository that is named in its mounts', async () => {
    const root = scratchFolder({ 'tools/agent.sh': '#!/bin/sh\ncat "$1"', 'tools/data.txt': 'mounted' });
    chmodSync(join(root, 'tools/agent.sh'), 0o755);
    const agent = { kind: 'command', command: ['./tools/agent.sh', 'tools/data.txt'], mounts: ['tools'] };

    expect((await attempt({ agent, root })).observation.answer).toBe('mounted');
  });

  test.each([
    ['prints nothing', 'true', 'no_result', /no answer/],
    ['fails', 'echo half; echo broke >&2; exit 3', 'no_result', /code 3.*broke/],
    ['cannot be started', 'no-such-program', 'spawn_error', /127/],
    ['is killed from outside', 'kill -9 $$', 'spawn_error', /killed/],
    ['floods its output', 'yes', 'no_result', /32 MB/],
  ])('has no answer when it %s', async (_, line, expected, reason) => {
    const { outcome, observation } = await attempt({ agent: shell(line) });

    expect([outcome, observation.answer]).toEqual([expected, null]);
    expect(observation.error).toMatch(reason);
  });

  test('may answer with 32 MB', async () => {
    const bytes = 32 * 1024 * 1024;
    const { observation } = await attempt({ agent: shell(`head -c ${bytes} /dev/zero | tr '\\0' x`) });

    expect(observation.answer?.length).toBe(bytes);
  });

  test.each(['{"key":"made-up"}', 'made-up\nkey', '1234567890'])(
    "has the host's secret %j removed from what it prints, as text or in JSON",
    async (secret) => {
      process.env.TASK_SECRET = secret;
      atEnd(() => {
        delete process.env.TASK_SECRET;
      });
      const env = { SECRET: { host: 'TASK_SECRET' } };
      const workplace = { workdir: '/app', imageUser: '', entrypoint: [], env, hasOpenNetwork: false };
      const agent = nodeAgent('console.log(process.env.SECRET, JSON.stringify(process.env.SECRET))', {
        env: { SECRET: secret },
      });
      const { observation, raw } = await attempt({ agent, workplace });

      expect([observation.answer, raw]).toEqual(['[login] "[login]"', '[login] "[login]"\n']);
    },
  );

  test('needs no text when it makes a patch', async () => {
    const { outcome, workspace } = await attempt({ agent: shell('touch made'), produces: 'patch' });

    expect([outcome, existsSync(join(workspace, 'made'))]).toEqual(['ok', true]);
  });

  test('is ended at its time limit, with everything that it started', async () => {
    const agent = shell('sleep 600 & echo $! > child; echo partial; wait');
    const { outcome, observation, workspace } = await attempt({ agent, arm: { timeoutMs: 1500 } });

    expect([outcome, observation.answer]).toEqual(['timeout', null]);
    expect(isRunning(Number(readFileSync(join(workspace, 'child'), 'utf8')))).toBe(false);
  });

  test("is ended when its caller aborts, which gets the caller's reason back", async () => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(new Error('cancelled')), 300);

    await expect(attempt({ agent: shell('sleep 600'), signal: controller.signal })).rejects.toThrow(
      'cancelled',
    );
  });
});

describe('an answer file', () => {
  test('is named in the prompt, and is new for each attempt', async () => {
    const writer = { ...shell('echo noise; cat > "$ASSAY_ANSWER_FILE"'), answer: 'file' as const };
    const first = await attempt({ agent: writer });
    const second = await attempt({ agent: { ...shell('echo noise'), answer: 'file' } });

    expect(first.observation.answer).toMatch(/^Where is the needle\?\n\nWrite .*answer\.md/);
    expect([second.outcome, second.observation.error]).toEqual([
      'no_result',
      'The agent wrote no answer file.',
    ]);
  });

  test('is not read when it is over the limit', async () => {
    const agent = nodeAgent(
      `import { truncateSync, writeFileSync } from 'node:fs';
       writeFileSync(process.env.ASSAY_ANSWER_FILE, '');
       truncateSync(process.env.ASSAY_ANSWER_FILE, 3 * 2 ** 30);`,
      { answer: 'file' },
    );

    expect((await attempt({ agent })).observation.error).toContain('32 MB');
  });

  test('is not read through a link that leads out of the sandbox', async () => {
    const key = join(scratchFolder({ key: 'the answer key' }), 'key');
    const agent = { ...shell(`ln -s ${key} "$ASSAY_ANSWER_FILE"`), answer: 'file' as const };

    expect((await attempt({ agent })).outcome).toBe('no_result');
  });

  test.each([
    [1, 'no_result'],
    [2, 'ok'],
  ])('is asked for again within a budget of %i continuations', async (continuationBudget, expected) => {
    const line = 'if [ "$ASSAY_CONTINUATION" = 2 ]; then echo late > "$ASSAY_ANSWER_FILE"; fi';
    const { outcome } = await attempt({
      agent: { ...shell(line), answer: 'file' },
      arm: { continuationBudget },
    });

    expect(outcome).toBe(expected);
  });
});

describe("an item's system prompt goes before the question", () => {
  const systemPrompt = 'Sign as Robin.';

  test('again when a command is continued, since it remembers nothing', async () => {
    const agent = shell('if [ "$ASSAY_CONTINUATION" = 1 ]; then cat; fi');
    const { observation } = await attempt({ agent, systemPrompt, arm: { continuationBudget: 1 } });

    expect(observation.answer).toMatch(/^Sign as Robin\.\n\nWhere is the needle\?\n\nYou stopped/);
  });

  test('for Claude Code in an arm that is not native, where no flag carries it', async () => {
    const code = `const result = require('node:fs').readFileSync(0, 'utf8');
      console.log(JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result }));`;
    const agent = { kind: 'claude', command: ['node', '-e', code, '--'] };
    const { observation } = await attempt({ agent, systemPrompt });

    expect(observation.answer).toBe('Sign as Robin.\n\nWhere is the needle?');
  });
});
