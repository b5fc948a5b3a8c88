import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { objectOf, parseJson, type JsonObject } from '../../../lib/base/json.js';
import { APIS, CODECS } from '../../../lib/runtime/models/apis/table.js';
import type { Message } from '../../../lib/runtime/models/conversation.js';

const SEEDED = { seed: 20_261_225, numRuns: 50 };

const overTheWire = (body: unknown): JsonObject => objectOf(parseJson(JSON.stringify(body)));

const texts = fc.string({ unit: 'binary', minLength: 1 });
const names = fc.stringMatching(/^[a-z][\w-]{0,12}$/);
const inputs = fc.dictionary(names, fc.jsonValue({ maxDepth: 1 }), { maxKeys: 3 }).map(overTheWire);
const calls = fc.uniqueArray(fc.record({ id: names, name: names, input: inputs }), {
  maxLength: 3,
  selector: ({ id }) => id,
});

describe.each(APIS)('over %s', (api) => {
  const { calling, serving } = CODECS[api];

  test('a request is read as the conversation that it was written from', () => {
    const property = fc.property(texts, texts, calls, (system, text, toolCalls) => {
      const tools = toolCalls.map(({ name, input }) => ({ name, description: text, parameters: input }));
      const messages: Message[] = [
        { role: 'user', text },
        { role: 'assistant', text, toolCalls },
        ...toolCalls.map(({ id, name }): Message => ({ role: 'tool', callId: id, name, text })),
      ];
      const conversation = { system, messages, tools, maxOutputTokens: 7 };
      const body = overTheWire(calling.writeRequest({ model: 'm', ...conversation }));

      expect(serving.readRequest(body)).toMatchObject(conversation);
    });
    fc.assert(property, SEEDED);
  });

  test('a reply is read as the turn that it was written from', () => {
    const turns = fc.record({
      text: fc.oneof(fc.constant(''), texts),
      toolCalls: calls,
      truncated: fc.boolean(),
    });
    const property = fc.property(turns, (turn) => {
      const body = overTheWire(serving.writeReply({ ...turn, id: '1', model: 'm', usage: null }, {}));

      expect(calling.readReply(body)).toMatchObject({ ...turn });
    });
    fc.assert(property, SEEDED);
  });
});
