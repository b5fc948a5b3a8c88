import { once } from 'node:events';
import { describe, expect, test } from '@jest/globals';
import type { SpendingAccount } from '../../../lib/domain/spending-account.js';
import { APIS } from '../../../lib/runtime/models/apis/table.js';
import { askedWaitMs, kindOfFailure } from '../../../lib/runtime/models/failure.js';
import { ask, KEY, listen, modelAt, NOTHING, open, rig, rigWithStreams } from './rig.js';

const atOnce = { 'retry-after': '0' };
const NO_WAITS = { pause: () => Promise.resolve() };

describe.each(APIS)('faults over %s', (api) => {
  test('a rate limit is waited out as the provider asks, off the clock and at no cost', async () => {
    let [stoppedMs, limits] = [0, 0];
    async function offTheClock<T>(wait: () => Promise<T>): Promise<T> {
      const startedAt = performance.now();
      return wait().finally(() => (stoppedMs += performance.now() - startedAt));
    }
    const errors = [
      { status: 429, headers: { 'retry-after-ms': '60' } },
      { status: 529, headers: atOnce },
    ];
    const script = ({ index }: { index: number }) => ({ text: 'At last.', error: errors[index] });
    const { call, gateway, account } = await rig(api, script, { offTheClock, onRateLimit: () => limits++ });

    expect((await call({ stream: true })).text).toContain('At last.');
    expect(gateway.calls).toMatchObject([
      { retry: 0, status: 429, usage: NOTHING, cost: 0 },
      { retry: 1, status: 529, usage: NOTHING, cost: 0 },
      { retry: 2, status: 200 },
    ]);
    expect(account.reserved).toHaveLength(3);
    expect(limits).toBe(2);
    expect(stoppedMs).toBeGreaterThanOrEqual(55);
  });

  test.each([
    [429, 'provider', 10],
    [500, 'provider', 4],
    [401, 'auth', 1],
    [402, 'quota', 1],
  ])('a provider that keeps answering %i is a %s fault after %i tries', async (status, kind, tries) => {
    const { call, gateway, provider } = await rig(api, () => ({ error: { status } }), NO_WAITS);

    expect([(await call()).status, (await call()).status]).toEqual([402, 402]);
    expect(gateway.fault()).toEqual({ kind, message: expect.stringContaining('Scripted error') });
    expect(provider.requests).toHaveLength(tries);
  });

  test.each([502, 504, 524])(
    'a %i from a proxy counts at the worst case, since its provider may have billed',
    async (status) => {
      const { call, account } = await rig(api, ({ index }) =>
        index ? 'Fine.' : { error: { status, headers: atOnce } },
      );
      await call();

      expect(account.settled.map(({ call: { cost } }) => cost)).toEqual([null, expect.any(Number)]);
    },
  );

  test.each([400, 401])(
    'the real key is in nothing that is shown or stored when a %i echoes it',
    async (status) => {
      const { call, gateway, account } = await rig(api, () => ({
        error: { status, message: `Bad: ${KEY}.` },
      }));
      const answer = await call();

      expect(answer.text).toContain('Bad: [key].');
      expect(JSON.stringify([answer, gateway.fault(), account.settled])).not.toContain(KEY);
    },
  );

  test('a complaint about one request goes to the agent, which may carry on', async () => {
    const { call, gateway } = await rig(api, ({ index }) => (index ? 'Fine.' : { error: { status: 400 } }));

    expect([(await call()).status, (await call()).status]).toEqual([400, 200]);
    expect(gateway.fault()).toBeNull();
  });
});

test('a refused connection costs nothing, and one that drops after the request is unknown', async () => {
  const dropping = await listen((request) => request.resume().on('end', () => request.socket.destroy()));
  const closed = await listen();
  await once(closed.server.close(), 'close');

  const costs = [closed, dropping].map(async ({ url }) => {
    const gateway = await open({ models: [modelAt(url, 'anthropic')] });
    await ask(gateway.url, 'anthropic');
    return [gateway.fault()?.kind, ...gateway.calls.map(({ cost }) => cost)];
  });
  expect(await Promise.all(costs)).toEqual([
    ['provider', 0, 0, 0, 0],
    ['provider', null, null, null, null],
  ]);
});

test("a purse that fails is the harness's fault, and nothing is sent", async () => {
  const account: SpendingAccount = { reserve: () => Promise.reject(new Error('The disk is full.')) };
  const { call, gateway, provider } = await rig('anthropic', () => 'Unseen.', { account });

  expect((await call()).status).toBe(402);
  expect(gateway.fault()).toEqual({ kind: 'harness', message: 'The disk is full.' });
  expect(provider.requests).toEqual([]);
});

test('a worker without the key says which variable is missing', async () => {
  const { call, gateway } = await rig('anthropic', () => 'Unseen.', { env: {} });

  await call();
  expect(gateway.fault()).toEqual({ kind: 'auth', message: 'KEY is not set where the worker runs.' });
});

test('closing ends a call that is waiting for money, with no fault', async () => {
  const waiting = new EventTarget();
  const account: SpendingAccount = {
    async reserve(_worstCase, _model, signal) {
      waiting.dispatchEvent(new Event('start'));
      await once(signal, 'abort');
      throw signal.reason;
    },
  };
  const { call, gateway } = await rig('anthropic', () => 'Unseen.', { account });

  const answer = call();
  await once(waiting, 'start');
  await gateway.close();
  expect([(await answer).isBroken, (await call()).isBroken, gateway.fault()]).toEqual([true, true, null]);
});

describe('an error inside a stream', () => {
  const created = { type: 'response.created', response: {} };
  const delta = { type: 'response.output_text.delta', delta: 'Some' };
  const completed = {
    type: 'response.completed',
    response: { usage: { input_tokens: 7, output_tokens: 2 } },
  };
  const failed = (code: string) => ({
    type: 'response.failed',
    response: { error: { code, message: code } },
  });

  test('before any output, a rate limit is retried unseen', async () => {
    const streams = [
      [created, failed('rate_limit_exceeded')],
      [created, delta, completed, '[DONE]'],
    ];
    const { call, gateway } = await rigWithStreams('openai-responses', streams);

    expect((await call()).text).not.toContain('failed');
    expect(gateway.calls).toMatchObject([{ cost: 0 }, { usage: { input: 7, output: 2 } }]);
  });

  test('after some output, it reaches the agent and the cost is unknown', async () => {
    const { call, gateway } = await rigWithStreams('openai-responses', [
      [created, delta, failed('server_error')],
    ]);

    expect((await call()).text).toContain('server_error');
    expect(gateway.calls).toMatchObject([{ cost: null, error: expect.stringContaining('server_error') }]);
  });

  test('an exhausted quota is a fault', async () => {
    const error = { type: 'error', error: { code: 'insufficient_quota' } };
    const { call, gateway } = await rigWithStreams('openai-responses', [[created, error]]);

    await call();
    expect(gateway.fault()?.kind).toBe('quota');
  });

  test('a stream that ends early without an error is broken for the agent too', async () => {
    const { call, gateway } = await rigWithStreams('openai-responses', [[created, delta]]);

    expect((await call()).isBroken).toBe(true);
    expect(gateway.calls).toMatchObject([{ cost: null }]);
  });
});

test.each([
  [400, 'Your credit balance is too low to access the Anthropic API.', 'quota'],
  [400, 'You have reached your specified API usage limits.', 'quota'],
  [429, '"code":"insufficient_quota"', 'quota'],
  [429, '"type":"usage_limit_reached"', 'quota'],
  [429, 'You exceeded your current quota. "quotaId":"GenerateRequestsPerDayPerProjectPerModel"', 'quota'],
  [429, 'You exceeded your current quota. "quotaId":"GenerateRequestsPerMinutePerProjectPerModel"', 'busy'],
  [429, '"retryDelay": "7200s"', 'quota'],
  [400, '"reason":"API_KEY_INVALID"', 'auth'],
  [422, 'input: the credit balance of a user. '.repeat(50), 'request'],
  [404, 'model not found', 'request'],
  [307, '', 'down'],
])("vendors' errors are told apart (%#)", (status, body, kind) => {
  expect(kindOfFailure({ status, body, headers: {} })).toBe(kind);
});

test('a wait may be asked for in seconds, by date or in the body', () => {
  const waitFor = (headers: Record<string, string>, body = '') => askedWaitMs({ status: 429, headers, body });

  expect(waitFor({ 'retry-after': '3' })).toBe(3000);
  expect(waitFor({ 'retry-after': new Date(Date.now() + 60_000).toUTCString() })).toBeGreaterThan(55_000);
  expect(waitFor({}, '{"retryDelay": "1.5s"}')).toBe(1500);
  expect(waitFor({ 'retry-after': 'soon' })).toBeNull();
});
