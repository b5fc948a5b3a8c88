import { once } from 'node:events';
import { describe, expect, test } from '@jest/globals';
import { configSchema } from '../../../lib/domain/config.js';
import type { Api } from '../../../lib/domain/model.js';
import { APIS } from '../../../lib/runtime/models/apis/table.js';
import { resolveNamed } from '../../../lib/runtime/models/named.js';
import { isSameModel } from '../../../lib/runtime/models/names.js';
import { isFree } from '../../../lib/runtime/models/price.js';
import { checkProvider } from '../../../lib/runtime/models/probe/check.js';
import { isProviderVariable, resolveJudge, resolveModel } from '../../../lib/runtime/models/resolve.js';
import { KEY, listen, modelAt, rig } from '../gateway/rig.js';

const price = { input: 1, output: 2 };
const local = { api: 'openai-chat', baseUrl: 'http://127.0.0.1:1/v1' };
const keys = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o', GOOGLE_API_KEY: 'g' };
const llm = { LLM_BASE_URL: 'http://127.0.0.1:2/v1', LLM_API_KEY: 'l' };
const SONNET = 'claude-sonnet-4-5';

function resolve(
  name: string,
  env: NodeJS.ProcessEnv = {},
  config: object = {},
  apis: Api[] = APIS,
  login = false,
) {
  return resolveModel(name, configSchema.parse(config), env, { apis, login });
}

describe('finding a provider', () => {
  test.each<[string, NodeJS.ProcessEnv, object, string, string | undefined]>([
    [SONNET, keys, {}, 'https://api.anthropic.com', 'ANTHROPIC_API_KEY'],
    ['gpt-5', keys, {}, 'https://api.openai.com/v1', 'OPENAI_API_KEY'],
    ['gemini-2.5-pro', keys, {}, 'https://generativelanguage.googleapis.com', 'GOOGLE_API_KEY'],
    [
      SONNET,
      { ANTHROPIC_BASE_URL: 'http://proxy', ANTHROPIC_AUTH_TOKEN: 't' },
      {},
      'http://proxy',
      'ANTHROPIC_AUTH_TOKEN',
    ],
    [SONNET, llm, {}, llm.LLM_BASE_URL, 'LLM_API_KEY'],
    [SONNET, { ...keys, ...llm }, {}, 'https://api.anthropic.com', 'ANTHROPIC_API_KEY'],
    [SONNET, { ...keys, ...llm, LLM_MODEL_ID: SONNET }, {}, llm.LLM_BASE_URL, 'LLM_API_KEY'],
    [SONNET, keys, { providers: { local } }, local.baseUrl, undefined],
    [
      SONNET,
      keys,
      { providers: { local }, models: { qwen: { provider: 'local' } } },
      'https://api.anthropic.com',
      'ANTHROPIC_API_KEY',
    ],
    [
      'qwen',
      { OPENAI_BASE_URL: 'http://proxy/v1' },
      { models: { qwen: { price } } },
      'http://proxy/v1',
      undefined,
    ],
  ])('%s with %j and %j', async (name, env, config, baseUrl, apiKeyEnv) => {
    const { provider } = await resolve(name, env, config);
    expect([provider?.baseUrl, provider?.apiKeyEnv]).toEqual([baseUrl, apiKeyEnv]);
  });

  test("a provider that speaks the agent's API is preferred, and one that does not still resolves", async () => {
    expect((await resolve('gpt-5', { ...keys, ...llm }, {}, ['anthropic'])).provider?.name).toBe(
      'LLM_BASE_URL',
    );
    expect((await resolve('gpt-5', keys, {}, ['anthropic'])).apis).not.toContain('anthropic');
  });

  test("a login needs no key, and goes to its vendor and not to the user's other servers", async () => {
    const { provider } = await resolve('gpt-5', llm, { providers: { local } }, APIS, true);
    expect(provider).toMatchObject({
      baseUrl: 'https://chatgpt.com/backend-api/codex',
      apiKeyEnv: undefined,
    });
  });

  test.each<[string, NodeJS.ProcessEnv, object, RegExp]>([
    [SONNET, {}, {}, /Set ANTHROPIC_API_KEY/],
    ['sonnet', keys, {}, /No provider is known.*"providers"/s],
    ['qwen', llm, {}, /no known price.*"qwen": \{ "price"/s],
    ['qwen', {}, { providers: { local }, models: { qwen: { provider: 'locl' } } }, /Did you mean "local"/],
    ['qwen', { LLM_BASE_URL: 'localhost:11434' }, {}, /must start with http/],
    ['qwen', { LLM_BASE_URL: 'https://me:secret@proxy' }, {}, /^(?!.*secret).*holds a password/],
    [SONNET, { CLAUDE_CODE_USE_BEDROCK: '1' }, {}, /"bedrock".*no region.*AWS_REGION/],
    ['gemini-2.5-pro', { ...keys, GOOGLE_GENAI_USE_VERTEXAI: 'true' }, {}, /"vertex".*no region/],
    ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', {}, {}, /"cloud": "bedrock"/],
  ])('%s with %j and %j is refused with the fix', async (name, env, config, message) => {
    await expect(resolve(name, env, config)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(message),
    });
  });

  test('every variable that is read is listed', async () => {
    const config = { providers: { local: { ...local, apiKeyEnv: 'LOCAL_KEY' } } };
    const read = new Set<string>();
    const env = new Proxy({}, { get: (_target, name) => void read.add(String(name)) });

    await Promise.allSettled([SONNET, 'gpt-5', 'gemini-2.5-pro'].map((name) => resolve(name, env, config)));
    expect(read).toContain('LOCAL_KEY');
    const isListed = isProviderVariable(configSchema.parse(config));
    expect([...read].filter((name) => name !== '' && !isListed(name))).toEqual([]);
  });
});

describe('prices', () => {
  test('a listed price has its cache rates and long-context tier, also behind a proxy', async () => {
    const listed = {
      input: 3,
      output: 15,
      cacheRead: 0.3,
      cacheWrite: 3.75,
      cacheWrite1h: 6,
      tiers: [{ above: 200_000, input: 6, output: 22.5 }],
    };

    expect((await resolve(SONNET, keys)).price).toMatchObject(listed);
    expect((await resolve(`anthropic/${SONNET}`, llm)).price).toMatchObject(listed);
  });

  test("the configuration's price wins, and offline is free", async () => {
    expect((await resolve(SONNET, keys, { models: { [SONNET]: { price } } })).price).toEqual(price);
    expect(isFree((await resolve('offline')).price)).toBe(true);
    expect(isFree({ input: 0, output: 0, tiers: [{ above: 9, ...price }] })).toBe(false);
  });
});

test.each<[object, NodeJS.ProcessEnv, string[], string | undefined]>([
  [{ judge: { model: 'o3' } }, { EVAL_JUDGE_MODEL_ID: 'gpt-5' }, [SONNET], 'o3'],
  [{}, { EVAL_JUDGE_MODEL_ID: 'gpt-5', LLM_MODEL_ID: 'o3' }, [SONNET], 'gpt-5'],
  [{}, { LLM_MODEL_ID: 'o3' }, [SONNET], 'o3'],
  [{}, { LLM_MODEL_ID: 'offline' }, ['none', SONNET], SONNET],
  [{}, {}, ['offline', 'none'], undefined],
])('the judge for %j, %j and a run of %j is %s', async (config, env, runModels, name) => {
  expect((await resolveJudge(configSchema.parse(config), { ...keys, ...env }, runModels))?.name).toBe(name);
});

test.each([
  ['claude-sonnet-4-5', 'anthropic/claude-sonnet-4.5', true],
  ['claude-sonnet-4-5', 'claude-sonnet-4-5-20250929', true],
  ['gpt-4o', 'gpt-4o-2024-08-06', true],
  ['gemini-2.0-flash', 'models/gemini-2.0-flash-001', true],
  ['qwen3', 'qwen3:latest', true],
  ['claude-sonnet-4-5', 'us.anthropic.claude-sonnet-4-5-20250929-v1:0', true],
  ['claude-opus-4-6', 'global.anthropic.claude-opus-4-6-v1', true],
  ['deepseek-v3', 'deepseek-v4', false],
  ['gpt-4o-2024-05-13', 'gpt-4o-2024-08-06', false],
  ['claude-sonnet-4', 'claude-sonnet-4-5', false],
  ['gpt-5', 'gpt-5-mini', false],
  ['qwen3:8b', 'qwen3:32b', false],
])('%s and %s are one model: %s', (a, b, isSame) => {
  expect([isSameModel(a, b), isSameModel(b, a)]).toEqual([isSame, isSame]);
});

describe('checking a provider', () => {
  test.each(APIS)(
    '%s with no model list is reachable, a bad key is refused, and nothing is spent',
    async (api) => {
      const { model, provider } = await rig(api, () => 'Unseen.');

      await checkProvider(model, { KEY });
      await expect(checkProvider(model, { KEY: 'mistyped' })).rejects.toThrow(
        /refused the key \(401: .*\[key\]\)\. Set KEY/,
      );
      expect(provider.requests).toEqual([]);
    },
  );

  test('one that is not there is named with its address', async () => {
    const { server, url } = await listen();
    await once(server.close(), 'close');

    await expect(checkProvider(modelAt(url, 'anthropic'), { KEY })).rejects.toThrow(
      `at ${url}/v1: connect ECONNREFUSED`,
    );
  });
});

test('a judge that is set to offline is never taken for the paid model in LLM_MODEL_ID', async () => {
  const config = configSchema.parse({ judge: { model: 'offline' } });

  expect(await resolveNamed(['offline'], config, { ...keys, LLM_MODEL_ID: SONNET })).toMatchObject([
    { name: 'offline', model: { name: 'offline', provider: null } },
  ]);
});
