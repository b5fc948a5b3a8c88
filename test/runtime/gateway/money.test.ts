import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { toNano } from '../../../lib/domain/money.js';
import type { SpendingAccount } from '../../../lib/domain/spending-account.js';
import { ask, open, PRICE, rig, TestAccount, WAYS } from './rig.js';

describe.each(WAYS)('money over $api, streamed: $stream', ({ api, stream }) => {
  test('usage is stored once, in disjoint buckets, and costs what the provider billed', async () => {
    const usage = { input: 5754, cacheRead: 23_040, output: 300, reasoning: 120 };
    const turn = {
      text: 'Looking.',
      toolCalls: [{ name: 'Grep' }, { name: 'Grep' }],
      model: 'model-b',
      usage,
    };
    const { call, gateway, provider } = await rig(api, () => turn);

    expect(await call({ stream })).toMatchObject({
      status: 200,
      isBroken: false,
      text: expect.stringContaining('Looking.'),
    });
    expect(gateway.calls).toMatchObject([
      {
        usage: { input: 5754, cacheRead: 23_040, cacheWrite: 0, output: 300 },
        cost: toNano(provider.bill.usd),
        modelServed: 'model-b',
        toolsOffered: ['Grep'],
        toolsCalled: ['Grep', 'Grep'],
        truncated: false,
        error: null,
      },
    ]);
  });

  test.each([900, 1001])(
    'cache writes and long context are priced as billed, at %i tokens',
    async (total) => {
      const price = {
        ...PRICE,
        tiers: [{ above: 1000, input: 6, output: 22.5, cacheWrite: 7.5, cacheWrite1h: 12 }],
      };
      const usage = { input: total - 700, cacheRead: 100, cacheWrite: 600, cacheWrite1h: 400, output: 50 };
      const { call, account, provider } = await rig(api, () => ({ usage }), { price });

      await call({ stream });
      expect(account.committed).toBe(toNano(provider.bill.usd));
    },
  );

  test('a reply with no usage is unknown, and counts at its reservation', async () => {
    const { call, gateway, account } = await rig(api, () => ({ text: 'Yes.', omitUsage: true }));

    expect((await call({ stream })).text).toContain('Yes.');
    expect(gateway.calls).toMatchObject([{ status: 200, usage: null, cost: null }]);
    expect([account.committed]).toEqual(account.reserved);
  });

  test('a reply that breaks midway is unknown, and never reaches the agent as a whole one', async () => {
    const script = ({ index }: { index: number }) =>
      index ? 'Whole.' : { text: 'Half. '.repeat(9), broken: true };
    const { call, gateway, account, provider } = await rig(api, script);

    const answer = await call({ stream });
    expect(answer.isBroken || answer.text.includes('Whole.')).toBe(true);
    expect(gateway.calls[0]).toMatchObject({
      usage: null,
      cost: null,
      error: expect.stringContaining('broke off'),
    });
    expect(account.committed).toBeGreaterThanOrEqual(toNano(provider.bill.usd));
  });

  test('a call whose agent has gone is ended, and counts at its reservation', async () => {
    const leaving = new AbortController();
    const { call, gateway } = await rig(api, () => {
      leaving.abort();
      return { text: 'Late.', delayMs: 60_000 };
    });

    await call({ stream, signal: leaving.signal });
    await gateway.close();
    expect(gateway.calls).toMatchObject([{ status: null, usage: null, cost: null }]);
  });

  test('calls that start together cannot pass the cap, though nothing is spent yet', async () => {
    const cap = toNano(0.2);
    const script = () => ({ text: 'Long.', usage: { output: 1_000_000 }, delayMs: 20 });
    const { call, gateway, provider } = await rig(api, script, { cap });

    const answers = await Promise.all(Array.from({ length: 16 }, () => call({ stream })));
    expect(provider.bill.usd).toBeGreaterThan(0);
    expect(toNano(provider.bill.usd)).toBeLessThanOrEqual(cap);
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200, 402]));
    expect(gateway.fault()).toEqual({ kind: 'cap', message: 'The cap is reached.' });
    expect(gateway.faulted.aborted).toBe(true);
    expect(gateway.calls.every(({ truncated, usage }) => truncated && usage?.output === 2000)).toBe(true);
  });

  test('a call is settled before the agent sees it end', async () => {
    const ending = /message_stop|"end_turn"|"stop"|"STOP"|"usage":\{"input_tokens":\d+,"input_tokens_details/;
    const events: string[] = [];
    const settle = () => sleep(20).then(() => void events.push('settled'));
    const account: SpendingAccount = { reserve: () => Promise.resolve({ settle }) };
    const { call } = await rig(api, () => 'Done.', { account });

    await call({ stream, onText: (text) => ending.test(text) && events.push('ended') });
    expect(events.slice(0, 2)).toEqual(['settled', 'ended']);
  });

  test('tokens go to the attempt whose token was used, however attempts overlap', async () => {
    const first = await rig(api, ({ messages }) => ({
      usage: { input: Number(messages[0]?.text) },
      delayMs: 10,
    }));
    const second = await open({ models: [first.model], account: new TestAccount() });

    await Promise.all([first.call({ stream, prompt: '11' }), ask(second.url, api, { stream, prompt: '22' })]);
    expect([first.gateway, second].map(({ calls }) => calls.map(({ usage }) => usage?.input))).toEqual([
      [11],
      [22],
    ]);
  });
});
