import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { objectOf, parseJson } from '../../lib/base/json.js';
import { sendJson } from '../runtime/models/providers/cloud-server.js';
import { startHttpServer } from '../support/http-server.js';
import { testProject, testProvider } from '../support/project.js';
import type { Script } from '../support/provider.js';
import { BARE, sampleFiles } from '../support/samples.js';

const SONNET = 'claude-sonnet-4-6';
const SONNET_PRICE = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const TURNS = 20;
const inputAt = (turn: number) => (turn < 0 ? 0 : Math.round(11_000 + (51_000 * turn) / (TURNS - 1)));

/** Reads a file at every turn, so that the request grows by four bytes for each token. */
const growing: Script = ({ messages }) => {
  const turn = messages.filter(({ role }) => role === 'tool').length;
  const usage = {
    input: 0,
    cacheRead: inputAt(turn - 1),
    cacheWrite: inputAt(turn) - inputAt(turn - 1),
    output: 325,
  };
  const read = { name: 'Read', input: { file_path: 'src/page.txt' } };
  return turn < TURNS - 1 ? { toolCalls: [read], usage } : { text: 'src/answer.txt', usage };
};

test('$5 buys four items in two arms of attempts that cost $0.53, and preflight then says so', async () => {
  const provider = await testProvider(growing, { price: SONNET_PRICE });
  const arm = { inject: ['src/preamble.txt'] };
  const config = {
    defaults: { agents: ['api'], models: [SONNET] },
    arms: { a: arm, b: { ...arm, promptPrefix: 'Be brief.' } },
  };
  const files = {
    ...sampleFiles(12, config),
    'src/preamble.txt': 'word '.repeat(8400),
    'src/page.txt': 'word '.repeat(2100),
  };
  const cli = testProject(files, { ANTHROPIC_BASE_URL: provider.url });

  const flags = ['--budget', '5', '--reps', '1', '--allow-partial', ...BARE];
  expect((await cli.assay('run', '--run-id', 'five', ...flags)).exitCode).toBe(2);

  expect(cli.rows('five').map(({ outcome, cost_usd }) => [outcome, cost_usd?.toFixed(2)])).toEqual(
    Array(8).fill(['ok', '0.53']),
  );
  expect(provider.bill.usd).toBeLessThan(5);
  expect((await cli.ok('run', '--run-id', 'next', '--preflight-only', ...flags)).stdout).toContain(
    'The cap buys about 4 of 12 items, at $1.06 an item. That is too few for any verdict, which needs at least 6: about $6.37.',
  );
});

function everythingIn(folder: string): string {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const contents = files.map(({ parentPath, name }) => {
    const bytes = readFileSync(join(parentPath, name));
    return name.endsWith('.gz') ? gunzipSync(bytes) : bytes;
  });
  return contents.join('\n');
}

test('headers are sent and never stored, and a provider that serves a dearer tier stops the run at its first reply', async () => {
  const values = { 'x-team': 'team-from-a-variable', 'x-secret': 'written-in-the-file' };
  const { url, requests } = await startHttpServer(({ method, headers, body }, response) => {
    const calls = requests.filter((request) => request.method === 'POST').length;
    const reply = {
      model: objectOf(parseJson(body.toString())).model,
      choices: [{ message: { content: 'src/answer.txt' }, finish_reason: 'stop' }],
      usage: { prompt_tokens: 1000, completion_tokens: 0 },
      service_tier: 'priority',
    };

    if (method === 'GET') sendJson(response, 200, { data: [{ id: 'mine' }] });
    else if (calls === 1) sendJson(response, 500, { error: { message: `Echo: ${JSON.stringify(headers)}` } });
    else sendJson(response, 200, reply);
  });

  const corp = { api: 'openai-chat', baseUrl: `${url}/v1`, headers: { ...values, 'x-team': '${TEAM}' } };
  const config = {
    defaults: { agents: ['api'], models: ['mine'], reps: 1, concurrency: 1 },
    arms: { grep: {} },
    providers: { corp },
    models: { mine: { price: { input: 100, output: 1 } } },
  };
  const cli = testProject(sampleFiles(3, config), { TEAM: values['x-team'] });
  const { exitCode, stdout, stderr } = await cli.assay('run', '--run-id', 'dear', '--yes', ...BARE);
  await cli.ok('down');

  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('served "mine" as "priority"')]);
  expect(requests.map(({ headers }) => headers)).toMatchObject([values, values, values]);
  expect(cli.rows('dear')).toMatchObject([{ outcome: 'ok', score: 1 }]);
  expect(cli.spend('dear').map(({ costUsd }) => costUsd)).toEqual([0, 0.25]);

  const kept = stdout + stderr + everythingIn(join(cli.root, '.assay'));
  expect(kept).toContain('[header]');
  for (const value of Object.values(values)) expect(kept).not.toContain(value);
});
