import { describe, expect, test } from '@jest/globals';
import { objectOf, parseJson, type JsonObject } from '../../../../lib/base/json.js';
import type { Api, Model } from '../../../../lib/domain/model.js';
import { toNano } from '../../../../lib/domain/money.js';
import type { GatewayOptions } from '../../../../lib/runtime/gateway/contract.js';
import { formatEvent } from '../../../../lib/runtime/models/apis/route.js';
import { kindOfFailure } from '../../../../lib/runtime/models/failure.js';
import { withoutThoughts } from '../../../../lib/runtime/models/thoughts.js';
import { attempt, turns } from '../../../support/attempt.js';
import { startHttpServer } from '../../../support/http-server.js';
import { ask, modelAt, open, PRICE, rig, TestAccount, type Asking } from '../../gateway/rig.js';

/** A list is a stream of events, and a pair is an error with its status. */
type Played = JsonObject | JsonObject[] | { status: number; body: JsonObject };

/** A gateway whose provider gives these replies in order, and then repeats the last. */
async function playing(
  api: Api,
  replies: Played[],
  over: Partial<Model> = {},
  options: Partial<GatewayOptions> = {},
) {
  const { url, requests } = await startHttpServer((_request, response) => {
    const reply = replies[Math.min(requests.length, replies.length) - 1];
    const { status, body } = objectOf(reply);

    if (Array.isArray(reply)) {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(reply.map((data) => formatEvent({ data })).join(''));
    } else {
      response.writeHead(typeof status === 'number' ? status : 200, { 'content-type': 'application/json' });
      response.end(JSON.stringify(body ?? reply));
    }
  });

  const plain = modelAt(url, api);
  const model = { ...plain, ...over, provider: { ...plain.provider, ...over.provider } } as Model;
  const account = new TestAccount();
  const gateway = await open({ models: [model], account, pause: () => Promise.resolve(), ...options });
  return {
    gateway,
    account,
    sent: () => requests.map(({ body }) => objectOf(parseJson(body.toString()))),
    call: (asking?: Asking) =>
      ask(gateway.url, api, { model: model.name, stream: Array.isArray(replies[0]), ...asking }),
  };
}

const COUNTS = { prompt_tokens: 20_000, completion_tokens: 2000 };
const chat = (fields: JsonObject = {}, reason = 'stop') => ({
  choices: [{ message: { role: 'assistant', content: 'Half a' }, finish_reason: reason }],
  usage: COUNTS,
  ...fields,
});
const message = (fields: JsonObject, usage: JsonObject = {}) => ({
  content: [{ type: 'text', text: 'Yes.' }],
  usage: { input_tokens: 20_000, output_tokens: 2000, ...usage },
  ...fields,
});
/** Of those counts, at `PRICE`. */
const LISTED_USD = 0.09;

describe('an error inside a 200, before any output, is what its status would be and costs nothing', () => {
  const role = { choices: [{ delta: { role: 'assistant', content: '' } }] };
  const failed = (code: string) => [
    { type: 'response.created', response: { output: [] } },
    { type: 'response.failed', response: { output: [], error: { code, message: 'No.' } } },
  ];
  const opening = { type: 'message_start', message: { content: [], usage: { input_tokens: 9 } } };

  test.each<[Api, Played, number, string | undefined]>([
    ['openai-chat', { error: { code: 429, message: 'Upstream' } }, 10, 'provider'],
    [
      'openai-chat',
      [role, { error: { code: 429 }, choices: [{ delta: {}, finish_reason: 'error' }] }],
      10,
      'provider',
    ],
    ['openai-chat', { error: { code: 400, message: 'No.' } }, 1, undefined],
    ['openai-chat', [role, { error: { code: 402, message: 'Pay.' } }], 1, 'quota'],
    ['openai-chat', { error: { code: 500 } }, 4, 'provider'],
    ['openai-chat', { object: 'error', code: 400, message: 'Too long.' }, 1, undefined],
    ['openai-responses', failed('slow_down'), 10, 'provider'],
    ['openai-responses', failed('cyber_policy'), 1, undefined],
    ['anthropic', [opening, { type: 'error', error: { type: 'overloaded_error' } }], 10, 'provider'],
    ['gemini', { error: { code: 429, status: 'RESOURCE_EXHAUSTED' } }, 10, 'provider'],
  ])('%s: %j', async (api, reply, tries, fault) => {
    const { call, gateway, account } = await playing(api, [reply]);

    expect((await call()).status).toBe(fault ? 402 : 400);
    expect([gateway.calls.length, gateway.fault()?.kind, account.committed]).toEqual([tries, fault, 0]);
  });
});

test('a reply that finishes with "error" is paid for, asked for again, and never shown', async () => {
  const { call, gateway } = await playing('openai-chat', [chat({}, 'error')]);

  expect(await call()).toMatchObject({ status: 402, text: expect.not.stringContaining('Half a') });
  expect(gateway.calls.map(({ cost }) => cost)).toEqual(Array(4).fill(toNano(LISTED_USD)));
  expect(gateway.fault()?.kind).toBe('provider');
});

test.each<[Api, Played]>([
  ['anthropic', message({ stop_reason: 'model_context_window_exceeded' })],
  ['openai-chat', chat({}, 'model_length')],
])("over %s a reply that fills the model's context is cut off", async (api, reply) => {
  const { call, gateway } = await playing(api, [reply]);
  await call();
  expect(gateway.calls).toMatchObject([{ truncated: true }]);
});

test.each<[number, string, Record<string, string>, string]>([
  [403, '"message":"requires moderation","flagged_input":"my credit balance"', {}, 'request'],
  [403, 'Key limit exceeded (total limit)', {}, 'quota'],
  [403, 'Forbidden', {}, 'auth'],
  [402, 'in_flight_budget_exhausted', { 'retry-after': '2' }, 'busy'],
  [402, 'weight_exceeds_budget', {}, 'request'],
  [429, 'Request too large for gpt-5.5 on tokens per min', {}, 'request'],
  [429, 'Your prepayment credits are depleted. RESOURCE_EXHAUSTED', {}, 'quota'],
])('%i %s %j is about: %s', (status, body, headers, kind) => {
  expect(kindOfFailure({ status, body, headers })).toBe(kind);
});

test('a request that is too large reaches the agent with a status at which it does not wait', async () => {
  const { call } = await playing('openai-chat', [
    { status: 429, body: { error: { message: 'Request too large' } } },
  ]);
  expect(await call()).toMatchObject({ status: 400, text: expect.stringContaining('too large') });
});

test('a provider that asks for no wait and stays overloaded gets growing waits', async () => {
  const waits: number[] = [];
  const pause = (ms: number) => Promise.resolve(void waits.push(ms));
  const { call } = await rig(
    'anthropic',
    () => ({ error: { status: 529, headers: { 'retry-after': '0' } } }),
    { pause },
  );
  await call();

  expect(waits).toHaveLength(9);
  expect(waits).toEqual(waits.toSorted((a, b) => a - b));
  expect(waits.reduce((sum, ms) => sum + ms)).toBeGreaterThan(25_000);
});

describe('a bill beyond the listed price', () => {
  const gpt = { name: 'gpt-5.5' };

  test("OpenRouter is held to the plan's price, whatever the agent asks, and is settled at what it charged", async () => {
    const over = {
      provider: { kind: 'openrouter' },
      price: { input: 0.039, output: 0.18 },
    } as Partial<Model>;
    const { call, sent, account } = await playing(
      'openai-chat',
      [chat({ usage: { ...COUNTS, cost: 0.015 } })],
      over,
    );
    await call({ fields: { provider: { sort: 'latency', max_price: { prompt: 99 } } } });

    expect(sent()[0]?.provider).toEqual({
      sort: 'latency',
      max_price: { prompt: 0.039, completion: 0.18, request: 0 },
    });
    expect(account.committed).toBe(toNano(0.015));
  });

  test("a router's fee is added to what the user's own upstream key paid", async () => {
    const usage = { ...COUNTS, cost: 0.05, is_byok: true, cost_details: { upstream_inference_cost: 1 } };
    const { call, account } = await playing('openai-chat', [chat({ usage })]);
    await call();
    expect(account.committed).toBe(toNano(1.05));
  });

  test.each<[Api, string, Played, string, number]>([
    ['openai-chat', 'gpt-5.5', chat({ service_tier: 'priority' }), 'default', 2.5],
    ['anthropic', 'claude-sonnet-4-6', message({}, { inference_geo: 'us' }), 'standard_only', 1.1],
  ])(
    'over %s the default tier is asked for, and a dearer one is charged and ends the attempt',
    async (api, name, reply, tier, factor) => {
      const { call, sent, account, gateway } = await playing(api, [reply], { name });

      expect([(await call()).status, (await call()).status]).toEqual([200, 402]);
      expect(sent()).toMatchObject([{ service_tier: tier }]);
      expect(account.committed).toBe(toNano(LISTED_USD * factor));
      expect(gateway.fault()).toEqual({ kind: 'price', message: expect.stringContaining('"covers"') });
    },
  );

  test('a price that covers the dearer service is taken as it is', async () => {
    const price = { ...PRICE, covers: ['priority'] };
    const { call, sent, account, gateway } = await playing(
      'openai-chat',
      [chat({ service_tier: 'priority' })],
      { ...gpt, price },
    );
    await call();

    expect([sent()[0]?.service_tier, account.committed, gateway.fault()]).toEqual([
      undefined,
      toNano(LISTED_USD),
      null,
    ]);
  });

  test('a stand-in for the vendor that refuses the tier is asked without it from then on', async () => {
    const refusal = { status: 400, body: { error: { message: 'Unknown parameter: service_tier' } } };
    const { call, sent } = await playing('openai-chat', [refusal, chat({ service_tier: 'on_demand' })], gpt);

    expect([(await call()).status, (await call()).status]).toEqual([200, 200]);
    expect(sent().map((body) => body.service_tier)).toEqual(['default', undefined, undefined]);
  });

  test('a fee for each request is reserved and charged, but not for a call that is turned down', async () => {
    const price = { input: 0, output: 0, request: 0.012 };
    const { call, account } = await playing('openai-chat', [{ status: 429, body: {} }, chat()], { price });
    await call();

    expect([account.reserved, account.committed]).toEqual([[toNano(0.012), toNano(0.012)], toNano(0.012)]);
  });
});

test.each([
  ['<think>It is b.ts. No.</think>\n\na.ts', 'a.ts'],
  ['It is `b.ts`. No.\n</think>\n\na.ts', 'a.ts'],
  ['<think>It is b.ts, or', ''],
  ['<think>b.ts</think>\n<think>c.ts</think>a.ts', 'a.ts'],
  ['The parser strips `</think>` in a.ts', null],
  ['It splits at "</think>" in a.ts', null],
  ['It drops <think>…</think> in a.ts', null],
  ['See:\n```\n</think>\n```\nin a.ts', null],
])('the answer in %j is %j, or the whole of it', (reply, answer) => {
  expect(withoutThoughts(reply)).toBe(answer ?? reply);
});

test("an agent's answer is what follows its model's thoughts", async () => {
  const { observation } = await attempt({
    agent: { kind: 'api' },
    script: turns('Is it b.ts?</think>In a.ts.'),
  });
  expect(observation.answer).toBe('In a.ts.');
});
