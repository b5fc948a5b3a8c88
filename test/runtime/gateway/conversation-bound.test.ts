import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { objectOf, parseJson, type JsonObject } from '../../../lib/base/json.js';
import type { Api, Model } from '../../../lib/domain/model.js';
import { toNano, toUsd } from '../../../lib/domain/money.js';
import { CallHistory } from '../../../lib/runtime/gateway/history.js';
import { prepare } from '../../../lib/runtime/gateway/prepare.js';
import { APIS, CODECS } from '../../../lib/runtime/models/apis/table.js';
import type { Conversation, Message } from '../../../lib/runtime/models/conversation.js';
import { attempt, turns } from '../../support/attempt.js';
import { Bill } from '../../support/provider-bill.js';
import { ask, MODEL, modelAt, open, PRICE, rig, TestAccount } from './rig.js';

const THOUGHTS: Record<Api, (text: string) => JsonObject> = {
  anthropic: (thinking) => ({ type: 'thinking', thinking, signature: '' }),
  'openai-chat': (text) => ({ role: 'assistant', content: '', reasoning_content: text }),
  'openai-responses': (text) => ({ type: 'reasoning', encrypted_content: `x${text}` }),
  gemini: (text) => ({ thought: true, text }),
};

function prepared(api: Api, body: JsonObject, history: CallHistory, price = PRICE, headers = {}) {
  const url = new URL(CODECS[api].calling.path(MODEL), 'http://gateway');
  const incoming = {
    route: { api, action: 'generate' as const, model: MODEL },
    url,
    headers,
    text: JSON.stringify(body),
  };
  const models = [modelAt('http://provider', api, price)];
  return prepare(
    incoming,
    { models, maxOutputTokens: 4000, mayLowerLimit: true, account: new TestAccount(), env: {} },
    history,
  );
}

const billed = (input: number, output = 0) => ({ input, cacheRead: 0, cacheWrite: 0, output });

describe.each(APIS)('over %s', (api) => {
  const { calling, serving } = CODECS[api];

  test('no bill for a turn of a conversation is above its reservation, with its limit whole or lowered', () => {
    const rate = fc.nat(100_000).map((thousandths) => thousandths / 1000);
    const rates = { input: rate, output: rate, cacheRead: rate, cacheWrite: rate, cacheWrite1h: rate };
    const tier = fc.record({ above: fc.integer({ min: 1, max: 20_000 }), ...rates });
    const prices = fc.record({ ...rates, tiers: fc.array(tier, { maxLength: 1 }) });
    const text = fc
      .tuple(fc.string({ unit: 'binary', minLength: 1 }), fc.nat(600))
      .map(([part, times]) => part.repeat(times));
    const step = fc.record({
      said: text,
      thought: text,
      move: fc.constantFrom('add', 'add', 'add', 'rewrite', 'branch', 'new system'),
      showsThoughts: fc.boolean(),
      room: fc.nat(100),
    });
    let tightened = 0;

    const property = fc.property(
      prices,
      fc.array(step, { minLength: 2, maxLength: 6 }),
      fc.boolean(),
      (price, steps, forAnHour) => {
        const history = new CallHistory();
        // The provider counts a text that it has seen as it did before. A new one it counts at a token for a byte,
        // except at first, when a low count makes for the tightest bound later.
        const counts = new Map<string, number>();
        let [system, messages, thoughts] = ['', [] as Message[], [] as string[]];

        for (const [index, { said, thought, move, showsThoughts, room }] of steps.entries()) {
          if (move === 'new system') system = `${index}${said}`;
          if (move === 'branch') [messages, thoughts] = [messages.slice(0, -2), thoughts.slice(0, -1)];
          if (move === 'rewrite' && messages.length > 0)
            messages = [{ role: 'user', text: `${said}?` }, ...messages.slice(1)];
          if (messages.length > 0) {
            messages = [
              ...messages,
              { role: 'assistant', text: '', toolCalls: [], native: [THOUGHTS[api](thought)] },
            ];
            thoughts = [...thoughts, thought];
          }
          messages = [...messages, { role: 'user', text: `${index}${said}` }];

          const written = calling.writeRequest({
            model: MODEL,
            system,
            messages,
            cache: true,
          } satisfies Conversation);
          const asksForAnHour = forAnHour && api === 'anthropic';
          const body = asksForAnHour
            ? { ...written, cache_control: { type: 'ephemeral', ttl: '1h' } }
            : written;
          const whole = prepared(api, body, history, price);
          const reserved = whole.least + Math.floor(((whole.worstCase - whole.least) * room) / 100);
          const sent = reserved < whole.worstCase ? whole.within(reserved) : whole;
          if (whole.worstCase < prepared(api, body, new CallHistory(), price).worstCase) tightened++;

          const count = (part: string) =>
            counts.get(part) ?? Math.ceil(Buffer.byteLength(part) / (index === 0 ? 50 : 1));
          const texts = [system, ...messages.map((message) => message.text)];
          for (const part of texts) counts.set(part, count(part));
          const shown = showsThoughts ? thoughts.map((part) => Buffer.byteLength(part)) : [];
          const input = [...texts.map(count), ...shown].reduce(
            (sum, tokens) => sum + tokens,
            index === 0 ? 1 : 1000,
          );
          const output = serving.readRequest(objectOf(parseJson(sent.body))).maxOutputTokens ?? 1e9;

          const none = { ...billed(0, output), cacheWrite1h: 0 };
          const buckets = [
            { input },
            { cacheRead: input },
            { cacheWrite: input, cacheWrite1h: asksForAnHour ? input : 0 },
          ];
          for (const bucket of buckets) {
            const bill = new Bill(price);
            bill.charge({ ...none, ...bucket });
            expect(toNano(bill.usd)).toBeLessThanOrEqual(reserved);
          }
          history.remember(whole.counted, billed(input));
        }
      },
    );

    fc.assert(property, { seed: 20_260_101, numRuns: 200 });
    expect(tightened).toBeGreaterThan(50);
  });
});

describe('after a call of 400,000 bytes that was billed 1,000 tokens', () => {
  const long = 'x'.repeat(400_000);
  const first = {
    role: 'user',
    content: [{ type: 'text', text: 'Hello', cache_control: { type: 'ephemeral' } }],
  };
  const next = [
    { role: 'user', content: 'Hello' },
    { role: 'assistant', content: 'Yes?' },
  ];
  const PER_TOKEN = { input: 1000, output: 0 };

  function inputBound(
    settings: JsonObject,
    changes: JsonObject = {},
    added: unknown = 'More.',
    headers = {},
  ) {
    const history = new CallHistory();
    const body = { model: MODEL, system: long, ...settings };
    history.remember(prepared('anthropic', { ...body, messages: [first] }, history).counted, billed(1000));

    const messages = [...next, { role: 'user', content: added }];
    return (
      toUsd(prepared('anthropic', { ...body, ...changes, messages }, history, PER_TOKEN, headers).worstCase) *
      1000
    );
  }

  test('one that only adds to it and moves its cache marker is bounded by that bill', () => {
    expect(inputBound({})).toBeGreaterThan(2000);
    expect(inputBound({})).toBeLessThan(2200);
  });

  test('a deferred tool and a new image count in full', () => {
    const tools = [{ name: 'later', description: 'y'.repeat(30_000), defer_loading: true }];
    const image = [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }];

    expect(inputBound({ tools })).toBeGreaterThan(35_000);
    expect(inputBound({}, {}, image)).toBeGreaterThan(52_000);
  });

  test.each<[string, Parameters<typeof inputBound>]>([
    ['other tools', [{}, { tools: [{ name: 'Grep' }] }]],
    ['other settings', [{}, { thinking: { type: 'adaptive' } }]],
    ['other features', [{}, {}, 'More.', { 'anthropic-beta': 'new' }]],
    [
      'tool results that the provider may have cleared',
      [{ context_management: { edits: [{ type: 'clear_tool_uses_20250919' }] } }],
    ],
  ])('one with %s is a token for each byte', (_name, args) => {
    expect(inputBound(...args)).toBeGreaterThan(400_000);
  });
});

test.each<[string, Partial<Model['provider']>, boolean, boolean]>([
  ['a provider that reports its usage', {}, false, true],
  ['one that does not', {}, true, false],
  ['a router', { kind: 'openrouter' }, false, false],
])('the bound behind %s is tightened: %j', async (_name, over, omitUsage, isTightened) => {
  const { model } = await rig('openai-chat', () => ({ usage: { input: 100 }, omitUsage }));
  const account = new TestAccount();
  const gateway = await open({
    models: [{ ...model, provider: { ...model.provider, ...over } } as Model],
    account,
  });

  for (let calls = 0; calls < 2; calls++)
    await ask(gateway.url, 'openai-chat', { prompt: 'x'.repeat(100_000) });
  const [first = 0, second = 0] = account.reserved;
  expect(second < first / 2).toBe(isTightened);
});

describe('with no room for the whole output limit', () => {
  const tight = { cap: toNano(0.03), mayLowerLimit: true };

  test.each(APIS)(
    'over %s the limit is lowered to what is left, and a reply that fits is delivered',
    async (api) => {
      const { call, gateway, provider } = await rig(api, () => 'Short.', tight);

      expect((await call()).text).toContain('Short.');
      expect(provider.requests[0]?.maxOutputTokens).toBeLessThan(1000);
      expect(gateway.calls).toMatchObject([{ loweredLimit: provider.requests[0]?.maxOutputTokens }]);
    },
  );

  test.each<[string, object, JsonObject]>([
    ['a thinking budget would have to change', tight, { thinking: { type: 'enabled', budget_tokens: 1500 } }],
    ['the caller is a judge', { ...tight, mayLowerLimit: false }, {}],
  ])('the call is not sent when %s', async (_name, options, fields) => {
    const { call, provider } = await rig('anthropic', () => 'Unseen.', options);
    expect([(await call({ fields })).status, provider.requests]).toEqual([402, []]);
  });

  test.each([
    [100, 'ok', 'An answer.'],
    [3000, 'halted', null],
  ])(
    'an attempt whose reply needs %i tokens is %s, and records the lower limit',
    async (output, outcome, answer) => {
      const script = turns({ text: 'An answer.', usage: { output } });
      const result = await attempt({
        agent: { kind: 'api' },
        script,
        account: new TestAccount(toNano(0.008)),
      });

      expect(result).toMatchObject({ outcome, observation: { answer, lowered_limits: 1 } });
    },
  );
});
