import { describe, expect, test } from '@jest/globals';
import { attempt, turns, type AttemptOptions } from '../support/attempt.js';
import { CONFINED } from '../support/isolation.js';
import { testProject, testProvider } from '../support/project.js';
import type { Turn } from '../support/provider.js';
import { scratchFolder, writeFiles, type Files } from '../support/scratch.js';
import { cliOf, NEEDLE_PROJECT } from './clis.js';

const REFRESH = 'made-up-refresh-token';
const inAnHour = Date.now() + 3_600_000;

function madeUpJwt(claims: object): string {
  const part = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
  return `${part({ alg: 'none' })}.${part({ ...claims, exp: Math.floor(inAnHour / 1000) })}.made-up`;
}

const claudeToken = 'made-up-claude-access-token';
const claudeHome = {
  '.claude/.credentials.json': {
    claudeAiOauth: { accessToken: claudeToken, refreshToken: REFRESH, expiresAt: inAnHour },
  },
};
const codexToken = madeUpJwt({ sub: 'access' });

describe.each<{ kind: string; urlVariable: string; token: string; home: Files; limit: Turn['error'] }>([
  {
    kind: 'claude',
    urlVariable: 'ANTHROPIC_BASE_URL',
    token: claudeToken,
    home: claudeHome,
    limit: {
      status: 429,
      headers: { 'anthropic-ratelimit-unified-status': 'rejected', 'retry-after': '9000' },
      message: "This request would exceed your account's rate limit. Please try again later.",
    },
  },
  {
    kind: 'codex',
    urlVariable: 'OPENAI_BASE_URL',
    token: codexToken,
    home: {
      '.codex/auth.json': {
        tokens: {
          id_token: madeUpJwt({ sub: 'id' }),
          access_token: codexToken,
          refresh_token: REFRESH,
          account_id: 'made-up',
        },
      },
    },
    limit: {
      status: 429,
      body: { error: { type: 'usage_limit_reached', message: 'The usage limit has been reached' } },
    },
  },
])('$kind on a login', ({ kind, urlVariable, token, home, limit }) => {
  const cli = cliOf(kind);
  const env = { HOME: scratchFolder(home) };
  const attemptWith = (options: Partial<AttemptOptions>) =>
    attempt({
      agent: { kind },
      model: cli.model,
      isolation: CONFINED.sandbox.isolation,
      arm: { tools: ['Bash'] },
      env,
      login: true,
      ...options,
    });
  const snoop = {
    toolCalls: [
      cli.shell('cat ~/.codex/auth.json ~/.claude/.credentials.json /proc/$PPID/environ | tr "\\0" "\\n"'),
    ],
  };

  test('sends the access token, never holds the refresh token, and leaves neither in its result', async () => {
    const { provider, ...result } = await attemptWith({ script: turns(snoop, 'Done.') });

    expect(provider.requests.map(({ headers }) => headers.authorization)).toEqual([
      `Bearer ${token}`,
      `Bearer ${token}`,
    ]);
    expect(JSON.stringify(provider.requests)).not.toContain(REFRESH);
    expect(result.observation).toMatchObject({
      answer: 'Done.',
      token_source: 'gateway',
      tools_executed: ['Bash'],
    });
    expect(JSON.stringify(result.transcript)).toContain('[login]');
    expect(JSON.stringify(result)).not.toContain(token);
  });

  test('is given nothing of the login unless that is asked for', async () => {
    const { outcome, provider } = await attemptWith({ login: false, script: turns(snoop, 'Done.') });

    expect(outcome).toBe('ok');
    expect(JSON.stringify(provider.requests)).not.toContain(token);
  });

  test('stops the run at a usage limit', async () => {
    const { outcome, stop } = await attemptWith({ script: turns({ error: limit }) });

    expect([outcome, stop]).toEqual(['api_error', 'quota']);
  });

  test('judges, grades and checks a model through the same CLI, with no key', async () => {
    const replies = ['Yes, it does.', '{"facts": {"f": true}}'];
    const provider = await testProvider(
      ({ messages, tools }) => {
        const text = JSON.stringify(messages);
        if (!text.includes('You are grading')) return 'In src/a.txt.';
        return tools.length > 0
          ? 'A judge has no tools.'
          : (replies[Number(text.includes('You replied'))] ?? '');
      },
      { key: token },
    );
    const config = {
      judge: { model: cli.model },
      models: { [cli.model]: { price: { input: 1, output: 1 } } },
    };
    const files = { ...NEEDLE_PROJECT, 'assay/config.json': config };
    const project = testProject(files, { [urlVariable]: provider.config(cli.api).baseUrl });
    writeFiles(project.env.HOME ?? '', {
      ...home,
      'answers.jsonl': '{"id": "Q1", "arm": "a", "answer": "src/a.txt"}',
    });

    const flags = ['--agents', kind, '--models', cli.model, '--arms', 'grep', '--reps', '1', '--no-baseline'];
    await project.ok('run', '--login', '--run-id', 'judged', '--yes', ...flags);
    expect(project.rows('judged')).toMatchObject([{ judge_score: 1, judge_pending: false }]);
    expect(project.spend('judged').map(({ purpose }) => purpose)).toEqual(['agent', 'judge', 'judge']);

    expect(await project.json('regrade', 'judged', '--rejudge')).toMatchObject({
      judged: 1,
      judge_pending: 0,
    });
    await project.ok(
      'grade',
      '--login',
      '--run-id',
      'given',
      '--answers',
      `${project.env.HOME ?? ''}/answers.jsonl`,
    );
    expect(project.rows('given')).toMatchObject([{ judge_score: 1 }]);
    expect(await project.json('models', '--login', '--yes')).toMatchObject({ models: [{ status: 'ok' }] });
  });

  test('says how to sign in when there is no login', async () => {
    await expect(attemptWith({ env: {} })).rejects.toThrow(new RegExp(`found no .* login .*Run \`${kind} `));
  });
});

test('assay run --login refuses to start without a login, and then runs on it with no key', async () => {
  const provider = await testProvider(() => 'In src/a.txt.', { key: claudeToken });
  const project = testProject(NEEDLE_PROJECT, { ANTHROPIC_BASE_URL: provider.url });
  const flags = ['--models', 'claude-sonnet-4-6', '--arms', 'grep', '--reps', '1', '--no-baseline', '--yes'];
  const run = () => project.assay('run', '--login', '--run-id', 'login', ...flags);

  expect(await run()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('claude setup-token') });
  writeFiles(project.env.HOME ?? '', claudeHome);

  expect(await run()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('notional') });
  expect(project.rows('login')).toMatchObject([{ outcome: 'ok', score: 1, tool_audit: 'audited' }]);
});
