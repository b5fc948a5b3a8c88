import { describe, expect, test } from '@jest/globals';
import type { JsonObject } from '../../../lib/base/json.js';
import type { Api } from '../../../lib/domain/model.js';
import { toUsd } from '../../../lib/domain/money.js';
import { ask, open, rig } from './rig.js';

type Case = [Api, JsonObject];

const user = (...content: JsonObject[]) => [{ role: 'user', content }];

async function sent(api: Api, fields: JsonObject, maxOutputTokens = 2000) {
  const { call, provider, account } = await rig(api, () => 'Yes.', { maxOutputTokens });
  await call({ fields });
  return { request: provider.requests[0], reservedUsd: toUsd(account.reserved[0] ?? NaN) };
}

describe('the output limit', () => {
  test.each<[...Case, number]>([
    ['anthropic', { max_tokens: 128_000 }, 2000],
    ['anthropic', { max_tokens: 50 }, 50],
    ['openai-chat', {}, 2000],
    ['openai-chat', { max_tokens: -1 }, 2000],
    ['openai-chat', { max_tokens: 9000, max_completion_tokens: 70 }, 70],
    ['openai-responses', { max_output_tokens: null }, 2000],
    ['gemini', { generationConfig: undefined, generation_config: { max_output_tokens: 9000 } }, 2000],
  ])('%s with %j is sent %i', async (api, fields, limit) => {
    const { request } = await sent(api, fields);

    expect(request?.maxOutputTokens).toBe(limit);
    expect(JSON.stringify(request?.body)).not.toContain('9000');
  });

  test('a chat server gets the limit under the name that it obeys', async () => {
    const { model, provider } = await rig('openai-chat', () => 'Yes.');
    const gateway = await open({ models: [model, { ...model, name: 'gpt-5.5' }] });

    await ask(gateway.url, 'openai-chat', { fields: { max_completion_tokens: 5 } });
    await ask(gateway.url, 'openai-chat', { model: 'gpt-5.5', fields: { max_tokens: 6 } });
    expect(provider.requests.map(({ body }) => [body.max_tokens, body.max_completion_tokens])).toEqual([
      [5, undefined],
      [undefined, 6],
    ]);
  });

  test('a thinking budget is fitted under it, or switched off when there is no room', async () => {
    const fields = {
      thinking: { type: 'enabled', budget_tokens: 31_999 },
      context_management: { edits: [{ type: 'clear_thinking_20251015' }] },
    };
    const [roomy, tight] = [await sent('anthropic', fields), await sent('anthropic', fields, 500)];

    expect(roomy.request?.body.thinking).toEqual({ type: 'enabled', budget_tokens: 1999 });
    expect(tight.request?.body.thinking).toEqual({ type: 'disabled' });
    expect(tight.request?.body).not.toHaveProperty('context_management');
  });

  test.each<Case>([
    ['openai-chat', { n: 10 }],
    ['gemini', { generationConfig: { candidateCount: 10 } }],
  ])('%s reserves it for each reply asked for', async (api, fields) => {
    expect((await sent(api, fields)).reservedUsd).toBeGreaterThan((10 * 2000 * 15) / 1e6);
  });
});

test('a chat stream is metered though the agent asks for no usage, and only one that asks gets it', async () => {
  const { call, gateway } = await rig('openai-chat', () => 'Yes.');

  expect((await call({ stream: true })).text).not.toContain('usage');
  expect((await call({ stream: true, fields: { stream_options: { include_usage: true } } })).text).toContain(
    'usage',
  );
  expect(gateway.calls.map(({ usage }) => usage !== null)).toEqual([true, true]);
});

test('an image is reserved as an image whatever its size, and a PDF as a full context', async () => {
  const attach = (type: string, mediaType: string, size: number) =>
    sent('anthropic', {
      messages: user({ type, source: { type: 'base64', media_type: mediaType, data: 'A'.repeat(size) } }),
    });

  const small = await attach('image', 'image/png', 100);
  expect(small.reservedUsd).toBeGreaterThan((50_000 * 3.75) / 1e6);
  expect((await attach('image', 'image/png', 2_000_000)).reservedUsd).toBe(small.reservedUsd);
  expect((await attach('document', 'application/pdf', 100)).reservedUsd).toBeGreaterThan(
    (1_100_000 * 3.75) / 1e6,
  );
});

const webSearch = { type: 'web_search_20250305', name: 'web_search' };
const remoteImage = { type: 'image', source: { type: 'url', url: 'https://example.invalid/a.png' } };

test.each<Case>([
  ['anthropic', { tools: [webSearch] }],
  ['anthropic', { messages: user({ type: 'tool_addition', tool: { definition: webSearch } }) }],
  ['anthropic', { mcp_servers: [{ url: 'https://example.invalid' }] }],
  ['anthropic', { tools: [{ googleSearch: {} }] }],
  ['anthropic', { speed: 'fast' }],
  ['anthropic', { inference_geo: 'us' }],
  ['anthropic', { context_management: { edits: [{ type: 'compact_20260112' }] } }],
  ['anthropic', { messages: user({ type: 'tool_result', content: [remoteImage] }) }],
  ['openai-chat', { service_tier: 'priority' }],
  ['openai-chat', { web_search_options: {} }],
  ['openai-chat', { tools: [{ googleSearch: {} }] }],
  ['openai-chat', { tools: [{ function: { name: 'Grep' } }, webSearch] }],
  ['openai-chat', { n: 1e300 }],
  ['openai-chat', { messages: user({ type: 'file', file: { file_id: 'file-1' } }) }],
  ['openai-responses', { tools: [{ type: 'web_search' }] }],
  ['openai-responses', { tools: [{ name: 'Grep' }, { type: 'web_search' }] }],
  ['openai-responses', { previous_response_id: 'resp_1' }],
  ['openai-responses', { input: [{ type: 'item_reference', id: 'msg_1' }] }],
  ['openai-responses', { input: user({ type: 'input_image', image_url: 'https://example.invalid/a.png' }) }],
  ['gemini', { tools: [{ googleSearch: {} }] }],
  ['gemini', { cached_content: 'cachedContents/1' }],
  ['gemini', { contents: { parts: { file_data: { file_uri: 'files/1' } } } }],
  ['gemini', { contents: [{ parts: [{ inlineData: { mimeType: 'video/mp4', data: 'AAAA' } }] }] }],
])('%s with %j has no bound, and is refused unsent', async (api, fields) => {
  const { call, provider, account } = await rig(api, () => 'Unseen.');

  expect(await call({ fields })).toMatchObject({
    status: 400,
    text: expect.stringContaining('cannot be bounded'),
  });
  expect([provider.requests, account.reserved]).toEqual([[], []]);
});

test.each<Case>([
  ['anthropic', { tools: [{ name: 'Grep' }] }],
  ['openai-chat', { tools: [{ function: { name: 'Grep' } }] }],
  ['openai-responses', { tools: [{ name: 'Grep' }] }],
])("%s with %j is sent, since a named tool with no type is the agent's own", async (api, fields) => {
  expect((await sent(api, fields)).request?.tools).toMatchObject([{ name: 'Grep' }]);
});

test.each([true, false])(
  'Responses tools are recorded wherever they are declared, streamed: %s',
  async (stream) => {
    const { call, gateway } = await rig('openai-responses', () => ({
      toolCalls: [{ name: 'mcp__idx__lookup' }],
    }));
    const fields = {
      tools: [{ type: 'namespace', name: 'mcp__idx', tools: [{ type: 'function', name: 'lookup' }] }],
      input: [{ type: 'additional_tools', tools: [{ type: 'custom', name: 'exec' }] }],
    };

    expect((await call({ stream, fields })).text).toContain('"namespace":"mcp__idx"');
    expect(gateway.calls).toMatchObject([
      { toolsOffered: ['mcp__idx__lookup', 'exec'], toolsCalled: ['mcp__idx__lookup'] },
    ]);
  },
);
