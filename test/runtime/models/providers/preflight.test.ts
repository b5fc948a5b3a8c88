import { describe, expect, test } from '@jest/globals';
import { parseJson } from '../../../../lib/base/json.js';
import { configSchema } from '../../../../lib/domain/config.js';
import { apiBetween, type Api } from '../../../../lib/domain/model.js';
import { providerWarnings } from '../../../../lib/engine/planner/provider-warnings.js';
import { APIS, CODECS } from '../../../../lib/runtime/models/apis/table.js';
import { checkProvider, OWN_CALLS } from '../../../../lib/runtime/models/probe/check.js';
import { withWrittenHeaders } from '../../../../lib/runtime/models/providers/headers.js';
import { resolveModel } from '../../../../lib/runtime/models/resolve.js';
import { startHttpServer, type Received } from '../../../support/http-server.js';
import { testProject } from '../../../support/project.js';
import { open } from '../../gateway/rig.js';
import { sendJson } from './cloud-server.js';

const price = { input: 1, output: 1 };
const SONNET = 'claude-sonnet-4-6';
type Route = (request: Received) => [number, object] | undefined;

/** A server that lists these models, and has these endpoints. `first` may answer before it does. */
async function serverWith(listed: object[], endpoints: string[], first?: Route) {
  const server = await startHttpServer((request, response) => {
    const list: [number, object] | undefined =
      request.path === '/v1/models' ? [200, { data: listed }] : undefined;
    const status = endpoints.includes(request.path) ? 400 : 404;
    sendJson(response, ...(first?.(request) ?? list ?? [status, { error: { message: 'Not that.' } }]));
  });
  return { ...server, v1: `${server.url}/v1` };
}

async function check(name: string, given: NodeJS.ProcessEnv, config: object = {}, apis: Api[] = APIS) {
  const parsed = configSchema.parse({ models: { [name]: { price } }, ...config });
  const env = withWrittenHeaders(parsed.providers, given);
  const demands = { ...OWN_CALLS, callers: [{ name: 'The agent', apis }], maxOutputTokens: 32_000 };
  const checked = await checkProvider(await resolveModel(name, parsed, env, { apis }), env, demands);
  return { ...checked, env, api: apiBetween({ apis }, checked.model) };
}

const CHAT = '/v1/chat/completions';

describe('the API', () => {
  test.each<[string, string, string[], Api]>([
    ['qwen', 'LLM_BASE_URL', [CHAT], 'openai-chat'],
    [SONNET, 'LLM_BASE_URL', [CHAT], 'openai-chat'],
    ['gpt-4o', 'OPENAI_BASE_URL', [CHAT, '/v1/responses'], 'openai-chat'],
    ['gpt-5.5', 'OPENAI_BASE_URL', [CHAT, '/v1/responses'], 'openai-responses'],
    ['gpt-5.5', 'OPENAI_BASE_URL', [CHAT], 'openai-chat'],
  ])('for %s by %s, on a server with %j, is %s', async (name, variable, endpoints, api) => {
    const { v1 } = await serverWith([{ id: name }], endpoints);
    expect((await check(name, { [variable]: v1 })).api).toBe(api);
  });

  test.each([{ OPENAI_API_KEY: 'k' }, { LLM_BASE_URL: 'https://mine.openai.azure.com/openai/v1' }])(
    'for a current GPT model with %j is Responses',
    async (env) => {
      const model = await resolveModel('gpt-5.5', configSchema.parse({}), env, { apis: APIS });
      expect(apiBetween({ apis: APIS }, model)).toBe('openai-responses');
    },
  );

  test('of an agent that the server does not speak is refused', async () => {
    const { v1 } = await serverWith([{ id: 'qwen' }], [CHAT]);
    await expect(check('qwen', { LLM_BASE_URL: v1 }, {}, ['anthropic'])).rejects.toThrow(
      /speaks anthropic.*LiteLLM/,
    );
  });
});

describe("the provider's list", () => {
  const listed = [
    { id: 'gpt-5', shutdown_date: '2020-01-01' },
    { id: 'gpt-4.1', shutdown_date: '2999-01-01' },
    { id: 'small', owned_by: 'someone', max_model_len: 8192 },
  ];
  const checkListed = async (name: string, list = listed) =>
    check(name, { LLM_BASE_URL: (await serverWith(list, [CHAT])).v1 });

  test('passes a model that is still open, and warns of one that is not in it', async () => {
    expect((await checkListed('gpt-4.1')).warnings).toEqual([]);
    expect((await checkListed('gpt-4.2')).warnings).toEqual([
      expect.stringMatching(/does not list.*Did you mean "gpt-4.1"/),
    ]);
  });

  test('refuses a model that is shut down, or that has no room for the output limit', async () => {
    await expect(checkListed('gpt-5')).rejects.toThrow('down on 2020-01-01');
    await expect(checkListed('small')).rejects.toThrow('"defaults.maxOutputTokens" to 2048');
  });

  test('refuses a model that vLLM does not serve', async () => {
    const list = [{ id: 'other', owned_by: 'vllm', max_model_len: 99_999 }];
    await expect(checkListed('qwen', list)).rejects.toThrow('--served-model-name qwen');
  });

  test('is read to its last page', async () => {
    const { url } = await serverWith([{ id: SONNET }], [], (request) =>
      request.url.includes('after_id=x')
        ? undefined
        : [200, { data: [{ id: 'x' }], has_more: true, last_id: 'x' }],
    );
    expect((await check(SONNET, { ANTHROPIC_BASE_URL: url })).warnings).toEqual([]);
  });

  test('shows where a wrong base URL should be', async () => {
    const { url, v1 } = await serverWith([{ id: 'qwen' }], [CHAT]);
    await expect(check('qwen', { LLM_BASE_URL: `${url}/v2` })).rejects.toThrow(
      `Did you mean the base URL ${v1}?`,
    );
  });
});

describe('headers', () => {
  const needsWorkspace: Route = ({ headers }) =>
    headers['anthropic-workspace-id'] === 'w1'
      ? undefined
      : [400, { error: { message: 'anthropic-workspace-id is required' } }];

  test('one that the provider needs is named when it is missing', async () => {
    const { url } = await serverWith([{ id: SONNET }], [], needsWorkspace);
    const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'key' };

    await expect(check(SONNET, env)).rejects.toThrow(/anthropic-workspace-id is required.*"headers"/);
    await check(SONNET, { ...env, ANTHROPIC_CUSTOM_HEADERS: 'x-a: b\nanthropic-workspace-id: w1' });
  });

  test.each<[string, Api, (url: string) => NodeJS.ProcessEnv, object]>([
    [
      SONNET,
      'anthropic',
      (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_CUSTOM_HEADERS: 'anthropic-workspace-id: w1' }),
      { 'anthropic-workspace-id': 'w1' },
    ],
    [
      'gpt-4o',
      'openai-chat',
      (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_ORG_ID: 'o1', OPENAI_PROJECT_ID: 'p1' }),
      { 'openai-organization': 'o1', 'openai-project': 'p1' },
    ],
    [
      'qwen',
      'anthropic',
      (url) => ({ LLM_BASE_URL: `${url}/v1`, LLM_API_KEY: 'key' }),
      { authorization: 'Bearer key' },
    ],
  ])(
    'for %s over %s, preflight and a call send the same, and the agent chooses no account',
    async (name, api, envAt, expected) => {
      const { url, requests } = await serverWith([{ id: name }], [CHAT, '/v1/messages']);
      const { model, env } = await check(name, envAt(url), {}, [api]);
      const gateway = await open({ models: [model], env });

      const account = [
        'anthropic-workspace-id',
        'openai-organization',
        'openai-project',
        'x-goog-user-project',
      ];
      const headers = {
        ...Object.fromEntries(account.map((header) => [header, 'agents'])),
        'anthropic-version': 'own',
      };
      await fetch(gateway.url + CODECS[api].calling.path(name), {
        method: 'POST',
        headers,
        body: JSON.stringify({ model: name }),
      });

      for (const request of requests) expect(request.headers).toMatchObject({ ...expected });
      expect(JSON.stringify(requests)).not.toContain('agents');
      expect(requests.at(-1)?.headers['anthropic-version']).toBe('own');
    },
  );

  test.each<[Record<string, string>, NodeJS.ProcessEnv, RegExp]>([
    [{ 'x-team': '${TEAM}' }, {}, /header "x-team" of the provider "corp": the variable TEAM is not set/],
    [{ 'x-team': '${TEAM}' }, { TEAM: 'top\nsecret' }, /^(?![^]*secret).*"x-team".*line break/],
  ])('%j with %j is refused', async (headers, env, message) => {
    const providers = { corp: { api: 'openai-chat', baseUrl: (await serverWith([], [])).v1, headers } };
    await expect(check('qwen', env, { providers })).rejects.toThrow(message);
  });
});

describe('prices', () => {
  const listPriceOf = (name: string, env: NodeJS.ProcessEnv) =>
    resolveModel(name, configSchema.parse({}), env, { apis: APIS });
  const PERPLEXITY = { LLM_BASE_URL: 'https://api.perplexity.ai' };

  test('a fee for each request is part of the price, and a charge that cannot be metered leaves none', async () => {
    expect((await listPriceOf('sonar', PERPLEXITY)).price.request).toBe(0.012);
    await expect(listPriceOf('sonar-deep-research', PERPLEXITY)).rejects.toThrow('no known price');
  });

  test('the snippet for a missing price has every rate, and cannot be pasted as it is', async () => {
    const message = await listPriceOf('claude-new-9', { ANTHROPIC_API_KEY: 'k' }).then(String, String);
    const snippet = message.slice(message.indexOf('"models"'));

    expect(snippet).toContain('"cacheWrite"');
    expect(parseJson(`{${snippet}}`)).toBeUndefined();
    expect(parseJson(`{${snippet.replaceAll('<dollars>', '1')}}`)).toBeDefined();
  });

  test("a local model at a vendor's price says so, and how to set 0", async () => {
    const { v1 } = await serverWith([{ id: 'deepseek-r1:8b' }], [CHAT]);
    const { warnings } = await check('deepseek-r1:8b', { LLM_BASE_URL: v1 }, { models: {} });
    expect(warnings).toEqual([expect.stringMatching(/Deepseek's list price.*"input": 0, "output": 0/i)]);
  });
});

test.each<[string, NodeJS.ProcessEnv, object, string, string | undefined]>([
  [
    'anthropic/claude-sonnet-4.6',
    { OPENROUTER_API_KEY: 'k' },
    {},
    'https://openrouter.ai/api/v1',
    'OPENROUTER_API_KEY',
  ],
  ['qwen', {}, { provider: 'ollama', price }, 'http://127.0.0.1:11434/v1', undefined],
  ['qwen', { OLLAMA_HOST: '0.0.0.0:9' }, { provider: 'ollama', price }, 'http://127.0.0.1:9/v1', undefined],
  ['qwen', { VLLM_API_KEY: 'k' }, { provider: 'vllm', price }, 'http://127.0.0.1:8000/v1', 'VLLM_API_KEY'],
])('%s with %j and %j needs no entry in "providers"', async (name, env, entry, baseUrl, apiKeyEnv) => {
  const { provider } = await resolveModel(name, configSchema.parse({ models: { [name]: entry } }), env, {
    apis: APIS,
  });
  expect([provider?.baseUrl, provider?.apiKeyEnv]).toEqual([baseUrl, apiKeyEnv]);
});

test("OpenRouter's open list does not hide a wrong key", async () => {
  const { v1 } = await serverWith([{ id: 'a/b' }], [CHAT], ({ path }) =>
    path === '/v1/key' ? [401, {}] : undefined,
  );
  const providers = { openrouter: { baseUrl: v1 } };
  await expect(check('a/b', { OPENROUTER_API_KEY: 'k' }, { providers })).rejects.toThrow(
    'Set OPENROUTER_API_KEY',
  );
});

test.each([
  ['gemini-2.5-pro', { thinkingBudget: 8192 }],
  ['gemini-3.5-flash', { thinkingLevel: 'medium' }],
])('an effort for %s is %j', (model, thinkingConfig) => {
  const { generationConfig } = CODECS.gemini.calling.writeRequest({ model, messages: [], effort: 'medium' });
  expect(generationConfig).toEqual({ thinkingConfig });
});

test("a variable's value is not repeated when the provider echoes only that part of a header", async () => {
  const { v1 } = await serverWith([], [], () => [
    401,
    { error: { message: 'The token made-up-token has expired' } },
  ]);
  const providers = { corp: { baseUrl: v1, headers: { 'x-auth': 'user=me;token=${TOKEN}' } } };
  await expect(check('qwen', { TOKEN: 'made-up-token' }, { providers })).rejects.toThrow(
    'token [header] has',
  );
});

test('a key that is pasted in place of its variable is not repeated, and TLS to a plain port is named', async () => {
  const { v1 } = await serverWith([], []);
  const providers = { corp: { baseUrl: v1, apiKeyEnv: 'sk-pasted' } };

  await expect(check('qwen', {}, { providers })).rejects.toThrow(/^(?!.*sk-pasted).*no variable's name/);
  await expect(check('qwen', { LLM_BASE_URL: v1.replace('http', 'https') })).rejects.toThrow('with http://');
});

test.each<[object, object, RegExp | null]>([
  [{}, { 'claude-sonet-4-6': { provider: 'anthropic' } }, /entry for "claude-sonet-4-6"/],
  [{}, { 'claude-sonnet-4-5': { provider: 'anthropic' } }, null],
  [{ baseUrl: 'http://127.0.0.1:1/v1?key=secret' }, {}, /"key" in its query/],
  [{ headers: { 'x-team': '$TEAM' } }, {}, /"x-team".*as it is/],
  [{}, { [SONNET]: { price: { input: 3e-6, output: 15e-6 } } }, /for one token/],
])('a provider with %j and the models %j draw the warning %s', async (entry, models, warning) => {
  const config = configSchema.parse({
    providers: { corp: { baseUrl: 'http://127.0.0.1:1/v1', ...entry } },
    models,
  });
  const model = await resolveModel(SONNET, config, {}, { apis: APIS });
  expect(providerWarnings(model, config)).toEqual(warning ? [expect.stringMatching(warning)] : []);
});

test('"assay models" calls in the API that a run would, and takes a model\'s id for the model', async () => {
  const reply = {
    model: 'my-deployment',
    choices: [{ message: { content: 'ready' } }],
    usage: { prompt_tokens: 9, completion_tokens: 1 },
  };
  const { v1 } = await serverWith([{ id: 'my-deployment' }], [], ({ path }) =>
    path === CHAT ? [200, reply] : undefined,
  );
  const config = { models: { 'gpt-5.5': { id: 'my-deployment' } } };
  const cli = testProject({ 'assay/config.json': config }, { OPENAI_BASE_URL: v1 });

  expect(await cli.json('models', '--yes')).toMatchObject({ models: [{ status: 'ok' }] });
});
