import { describe, expect, test } from '@jest/globals';
import { APIS } from '../../../lib/runtime/models/apis/table.js';
import { callModel } from '../../../lib/runtime/models/client.js';
import type { Message } from '../../../lib/runtime/models/conversation.js';
import { startProvider, type Script } from '../../support/provider.js';
import { atEnd } from '../../support/scratch.js';

const question: Message = { role: 'user', text: 'Where is main?' };
const grep = { name: 'Grep', description: 'Searches.', parameters: { type: 'object' } };

describe.each(APIS)('calling a model over %s', (api) => {
  async function start(script: Script) {
    const provider = await startProvider(script, { key: 'secret' });
    atEnd(() => provider.close());
    return { provider, target: { api, baseUrl: provider.url, key: 'secret', model: 'org/model:7b' } };
  }

  test('a conversation with parallel tool calls arrives as it was written', async () => {
    const toolCalls = ['a', 'b'].map((pattern) => ({ name: 'Grep', input: { pattern } }));
    const { provider, target } = await start(({ index }) =>
      index ? 'In a.ts.' : { text: 'Looking.', toolCalls },
    );
    const request = { ...target, system: 'Be brief.', tools: [grep], maxOutputTokens: 99 };

    const first = await callModel({ ...request, messages: [question] });
    const results = first.toolCalls.map(({ id, name }): Message => ({
      role: 'tool',
      callId: id,
      name,
      text: id,
    }));
    const second = await callModel({
      ...request,
      messages: [question, { role: 'assistant', ...first }, ...results],
    });

    expect(second).toMatchObject({ text: 'In a.ts.', toolCalls: [], truncated: false });
    expect(provider.requests[1]).toMatchObject({
      model: 'org/model:7b',
      system: 'Be brief.',
      tools: [grep],
      maxOutputTokens: 99,
      messages: [question, { role: 'assistant', text: 'Looking.', toolCalls }, ...results],
    });
  });

  test('a reply that is cut off says so', async () => {
    const { target } = await start(() => 'word '.repeat(100));
    const reply = await callModel({ ...target, messages: [question], maxOutputTokens: 20 });
    expect(reply.truncated).toBe(true);
  });

  test("an error carries the status and the provider's message", async () => {
    const { target } = await start(() => ({ error: { status: 402, message: 'No money.' } }));
    await expect(callModel({ ...target, messages: [question] })).rejects.toMatchObject({
      status: 402,
      message: 'org/model:7b answered 402: No money.',
    });
  });
});
