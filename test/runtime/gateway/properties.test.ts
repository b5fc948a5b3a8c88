import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { objectOf, parseJson, type JsonObject } from '../../../lib/base/json.js';
import type { Api } from '../../../lib/domain/model.js';
import { CallHistory } from '../../../lib/runtime/gateway/history.js';
import { Meter } from '../../../lib/runtime/gateway/meter.js';
import { prepare } from '../../../lib/runtime/gateway/prepare.js';
import { formatEvent } from '../../../lib/runtime/models/apis/route.js';
import { APIS, CODECS } from '../../../lib/runtime/models/apis/table.js';
import { costOf } from '../../../lib/runtime/models/price.js';
import { Bill } from '../../support/provider-bill.js';
import { MODEL, modelAt, TestAccount } from './rig.js';

const SEEDED = { seed: 20_260_101, numRuns: 300 };

const rate = fc.nat(100_000).map((thousandths) => thousandths / 1000);
const optionalRate = fc.option(rate, { nil: undefined });
const rates = {
  input: rate,
  output: rate,
  cacheRead: optionalRate,
  cacheWrite: optionalRate,
  cacheWrite1h: optionalRate,
};
const tiers = fc.uniqueArray(fc.record({ above: fc.integer({ min: 1, max: 3000 }), ...rates }), {
  maxLength: 2,
  selector: (tier) => tier.above,
});
const prices = fc.record({ ...rates, tiers });
const texts = fc.string({ unit: 'binary', maxLength: 600, size: 'max' });
/** None, all, or something between. */
const share = fc.oneof(
  fc.constantFrom(0, 1),
  fc.nat(100).map((percent) => percent / 100),
);

function read(api: Api, chunks: Uint8Array[], isStream = true) {
  const meter = new Meter(api, { stream_options: { include_usage: true } }, isStream);
  const passed = chunks.map((chunk) => {
    meter.feed(chunk);
    return meter.take();
  });
  return { text: passed.join('') + meter.finish(), usage: meter.usage(), called: meter.reading.toolsCalled };
}

describe.each(APIS)('over %s', (api) => {
  const { calling, serving } = CODECS[api];

  test('no bill for a request is above its reservation, or above what is settled', () => {
    const limits = fc.option(fc.nat(9000), { nil: undefined });
    const shares = fc.tuple(share, share, share, share, share);

    const property = fc.property(
      prices,
      texts,
      limits,
      shares,
      (price, text, asked, [used, cached, written, kept, said]) => {
        const request = calling.writeRequest({
          model: MODEL,
          messages: [{ role: 'user', text }],
          maxOutputTokens: asked,
        });
        const asksForAnHour = api === 'anthropic' && kept > 0;
        if (asksForAnHour) request.cache_control = { type: 'ephemeral', ttl: '1h' };
        const url = new URL(calling.path(MODEL), 'http://gateway');
        const { body, worstCase } = prepare(
          {
            route: { api, action: 'generate', model: MODEL },
            url,
            headers: {},
            text: JSON.stringify(request),
          },
          {
            models: [modelAt('http://provider', api, price)],
            maxOutputTokens: 4000,
            account: new TestAccount(),
            env: {},
          },
          new CallHistory(),
        );

        // The provider may make a token of every byte, add text of its own, and bill it in any bucket.
        const input = Math.floor((Buffer.byteLength(text) + 1000) * used);
        const cacheRead = Math.floor(input * cached);
        const cacheWrite = Math.floor((input - cacheRead) * written);
        const cacheWrite1h = asksForAnHour ? Math.floor(cacheWrite * kept) : 0;
        const output = Math.floor(
          (serving.readRequest(objectOf(parseJson(body))).maxOutputTokens ?? 1e9) * said,
        );
        const usage = { input: input - cacheRead - cacheWrite, cacheRead, cacheWrite, cacheWrite1h, output };

        const bill = new Bill(price);
        bill.charge(usage);
        expect(costOf(usage, price)).toBeLessThanOrEqual(worstCase);
        expect(costOf(usage, price)).toBe(Math.round(bill.usd * 1e9));
      },
    );
    fc.assert(property, SEEDED);
  });

  test('any chunking of a stream gives the same usage and the same events', () => {
    const counts = fc.record({
      input: fc.integer({ min: 1, max: 1e6 }),
      cacheRead: fc.nat(1e6),
      output: fc.nat(1e5),
    });
    const lineEnds = fc.constantFrom('\n', '\r\n');

    const property = fc.property(
      texts,
      counts,
      lineEnds,
      fc.array(fc.nat(), { size: 'medium' }),
      (text, counted, lineEnd, cuts) => {
        const usage = { ...counted, cacheWrite: 0 };
        const toolCalls = [{ id: '1', name: 'Grep', input: { text } }];
        const reply = { id: '1', model: MODEL, text: `${text}\u2028`, toolCalls, truncated: false, usage };
        const stream = serving
          .writeStream(reply, { stream_options: { include_usage: true } })
          .map(formatEvent)
          .join('');

        const bytes = Buffer.from(stream.replaceAll('\n', lineEnd));
        const starts = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b)];
        const chunks = starts.map((start, index) => bytes.subarray(start, starts[index + 1]));
        expect(read(api, chunks)).toMatchObject({ text: stream, usage, called: ['Grep'] });
      },
    );
    fc.assert(property, { ...SEEDED, numRuns: 100 });
  });
});

const chat = (usage: JsonObject, reason: string | null = 'stop') => ({
  choices: [{ finish_reason: reason }],
  usage,
});
const gemini = (usageMetadata: JsonObject, finishReason?: string) => ({
  candidates: [{ finishReason }],
  usageMetadata,
});
const opening = {
  type: 'message_start',
  message: { usage: { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 1 } },
};
const closing = (usage: JsonObject) => ({ type: 'message_delta', usage });

test.each<[string, Api, JsonObject[], number[] | null]>([
  [
    'closing totals replace opening ones',
    'anthropic',
    [opening, closing({ output_tokens: 5 }), closing({ input_tokens: 12, output_tokens: 9 })],
    [12, 90, 9],
  ],
  [
    'a closing null or zero erases nothing',
    'anthropic',
    [opening, closing({ input_tokens: 0, cache_read_input_tokens: null, output_tokens: 9 })],
    [10, 90, 9],
  ],
  ['the opening count alone is unknown', 'anthropic', [opening, { type: 'message_stop' }], null],
  [
    'growing snapshots count once',
    'openai-chat',
    [
      chat({ prompt_tokens: 9, completion_tokens: 1 }, null),
      chat({ prompt_tokens: 9, completion_tokens: 4 }),
    ],
    [9, 0, 4],
  ],
  [
    "DeepSeek's cache hits are not fresh input",
    'openai-chat',
    [chat({ prompt_tokens: 9, prompt_cache_hit_tokens: 6, completion_tokens: 4 })],
    [3, 6, 4],
  ],
  [
    'reasoning that is only in the total is output',
    'openai-chat',
    [chat({ prompt_tokens: 9, completion_tokens: 4, total_tokens: 50 })],
    [9, 0, 41],
  ],
  ['zeros are unknown', 'openai-chat', [chat({ prompt_tokens: 0, completion_tokens: 0 })], null],
  [
    'thoughts are output, and snapshots count once',
    'gemini',
    [
      gemini({ promptTokenCount: 9, candidatesTokenCount: 1 }),
      gemini({ promptTokenCount: 9, candidatesTokenCount: 4, thoughtsTokenCount: 30 }, 'STOP'),
    ],
    [9, 0, 34],
  ],
  ['a snapshot alone is unknown', 'gemini', [gemini({ promptTokenCount: 9, candidatesTokenCount: 1 })], null],
])('%s (%s)', (_name, api, events, expected) => {
  const { usage } = read(
    api,
    events.map((data) => Buffer.from(formatEvent({ data }))),
  );
  expect(usage && [usage.input, usage.cacheRead, usage.output]).toEqual(expected);
});
