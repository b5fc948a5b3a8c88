import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { configSchema } from '../../lib/domain/config.js';
import type { Api } from '../../lib/domain/model.js';
import type { Report } from '../../lib/results/analysis/report.js';
import { APIS } from '../../lib/runtime/models/apis/table.js';
import { checkProvider, OWN_CALLS } from '../../lib/runtime/models/probe/check.js';
import { resolveModel } from '../../lib/runtime/models/resolve.js';
import { ask, open } from '../runtime/gateway/rig.js';
import { testProject } from '../support/project.js';
import { BARE } from '../support/samples.js';
import { atEnd, scratchFolder } from '../support/scratch.js';
import { countsOf, KEY, PRICE, teamsProject } from './project.js';
import { startLiteLlm, startLlama, startOllama, type Server } from './servers.js';

const MODEL = 'smollm2-360m';
const MASTER_KEY = 'sk-made-up-key-for-litellm';
const LOCAL_APIS: Api[] = ['openai-chat', 'anthropic', 'openai-responses'];
const PRICED = { models: { [MODEL]: { price: PRICE }, local: { price: PRICE } } };

let llama: Awaited<ReturnType<typeof startLlama>>;
let liteLlm: Server;
let ollama: Server;

beforeAll(async () => {
  llama = await startLlama(MODEL, KEY);
  atEnd(() => llama.stop());
  ollama = await startOllama();
  atEnd(() => ollama.stop());

  const recipe = readFileSync(packagePath('examples', 'small-model', 'litellm.yaml'), 'utf8');
  const env = { UPSTREAM_URL: `${llama.url}/v1`, UPSTREAM_KEY: KEY, LITELLM_MASTER_KEY: MASTER_KEY };
  liteLlm = await startLiteLlm(join(scratchFolder({ 'litellm.yaml': recipe }), 'litellm.yaml'), env);
  atEnd(() => liteLlm.stop());
}, 300_000);

const variablesFor = (server: Server, key: string) => ({
  LLM_BASE_URL: `${server.url}/v1`,
  LLM_API_KEY: key,
});

/** The model as preflight leaves it, for an agent that speaks only `api`. */
async function checked(name: string, env: NodeJS.ProcessEnv, api: Api, needsTools = false) {
  const config = configSchema.parse({ models: { [name]: { price: PRICE } } });
  const model = await resolveModel(name, config, env, { apis: [api] });
  return checkProvider(model, env, {
    ...OWN_CALLS,
    callers: [{ name: 'The agent', apis: [api] }],
    needsTools,
  });
}

async function cutOffCall(name: string, env: NodeJS.ProcessEnv, api: Api, stream: boolean) {
  const { model } = await checked(name, env, api);
  const gateway = await open({ models: [model], env, maxOutputTokens: 5 });
  const prompt = `Write a long poem about ${api}, number ${Number(stream)}.`;
  const call = () => ask(gateway.url, api, { model: name, stream, prompt, fields: { tools: undefined } });
  return { gateway, call };
}

test('the arm that shows the model its text is better, and the ledger has the tokens that the server counted', async () => {
  const cli = testProject(teamsProject(PRICED), variablesFor(llama, KEY));
  const flags = [
    '--run-id',
    'teams',
    '--models',
    MODEL,
    '--budget',
    '1',
    '--no-judge',
    '--baseline-reps',
    '1',
  ];
  const counted = await llama.counting(() => cli.ok('run', ...flags));
  const { comparisons } = await cli.json<Report>('report', 'teams');

  expect(comparisons.find(({ metric }) => metric === 'score')).toMatchObject({ verdict: 'better' });
  expect(countsOf(cli.spend('teams'))).toEqual(counted);
  expect(counted.output).toBeGreaterThan(20);
}, 600_000);

describe.each([false, true])('a reply that reaches its limit, streamed: %s', (stream) => {
  test.each(LOCAL_APIS)(
    'from llama.cpp over %s is cut off, and counted as the server counts it',
    async (api) => {
      const { gateway, call } = await cutOffCall(MODEL, variablesFor(llama, KEY), api, stream);
      const counted = await llama.counting(call);

      expect(gateway.calls).toMatchObject([{ error: null, truncated: true }]);
      expect(countsOf(gateway.calls)).toEqual(counted);
    },
  );

  test.each(APIS)('from LiteLLM over %s is cut off, and counted as the server counts it', async (api) => {
    const { gateway, call } = await cutOffCall('local', variablesFor(liteLlm, MASTER_KEY), api, stream);
    const counted = await llama.counting(call);
    const { input, output } = countsOf(gateway.calls);

    expect(gateway.calls).toMatchObject([{ error: null, truncated: true }]);
    expect(output).toBe(counted.output);
    // In Gemini's API, LiteLLM reports cached input as fresh.
    if (api === 'gemini') expect(input).toBeGreaterThanOrEqual(counted.input);
    else expect(input).toBe(counted.input);
  });

  test.each(LOCAL_APIS)('from Ollama over %s is cut off, and counted', async (api) => {
    const { gateway, call } = await cutOffCall(MODEL, variablesFor(ollama, ''), api, stream);
    await call();

    expect(gateway.calls).toMatchObject([{ error: null, truncated: true, usage: { output: 5 } }]);
  });
});

test.each(APIS)("the manual's LiteLLM recipe gives a right answer over %s", async (api) => {
  const baseUrl = api.startsWith('openai') ? `${liteLlm.url}/v1` : liteLlm.url;
  const providers = { proxy: { api, baseUrl, apiKeyEnv: 'LITELLM_MASTER_KEY' } };
  const cli = testProject(teamsProject({ ...PRICED, providers }), { LITELLM_MASTER_KEY: MASTER_KEY });

  await cli.ok(
    'run',
    '--run-id',
    'one',
    '--models',
    'local',
    '--arms',
    'shown',
    '--only',
    'Q1',
    '--yes',
    ...BARE,
  );
  expect(cli.rows('one')).toMatchObject([{ outcome: 'ok', score: 1, token_source: 'gateway' }]);
  await cli.ok('down');
});

describe('preflight names', () => {
  const chat = 'openai-chat';

  test.each<[string, () => Promise<unknown>, RegExp]>([
    [
      'a wrong key, though the list is open',
      () => checked(MODEL, variablesFor(llama, 'mistyped'), chat),
      /refused the key.*LLM_API_KEY/,
    ],
    [
      'a wrong key for LiteLLM',
      () => checked('local', variablesFor(liteLlm, 'sk-mistyped'), chat),
      /refused the key.*LLM_API_KEY/,
    ],
    [
      'an API that the server lacks',
      () => checked(MODEL, variablesFor(llama, KEY), 'gemini'),
      /does not serve.*LiteLLM/,
    ],
    [
      'a template that hides tools',
      () => checked(MODEL, variablesFor(llama, KEY), chat, true),
      /--chat-template-file/,
    ],
    [
      'a model that Ollama gives no tools',
      () => checked(MODEL, variablesFor(ollama, ''), chat, true),
      /ollama show/,
    ],
    [
      'a model that Ollama has not pulled',
      () => checked('qwen3', variablesFor(ollama, ''), chat),
      /ollama pull qwen3/,
    ],
    [
      'an address with no /v1',
      () => checked(MODEL, { LLM_BASE_URL: ollama.url }, chat),
      /Did you mean the base URL \S+\/v1\?/,
    ],
  ])('%s, and makes the model do no work', async (_name, check, message) => {
    const counted = await llama.counting(() => expect(check()).rejects.toThrow(message));
    expect(counted).toEqual({ input: 0, output: 0 });
  });
});
