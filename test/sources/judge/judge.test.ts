import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import * as z from 'zod';
import type { Api } from '../../../lib/domain/model.js';
import { APIS } from '../../../lib/runtime/models/apis/table.js';
import { createJudge } from '../../../lib/sources/judge/judge.js';
import { readVerdict } from '../../../lib/sources/judge/verdict.js';
import { rig } from '../../runtime/gateway/rig.js';
import type { Script } from '../../support/provider.js';

const schema = z.object({ correct: z.boolean() });
const VERDICT = '{"correct": true}';

async function start(script: Script, api: Api = 'openai-chat', cap?: number) {
  const { model, gateway, provider } = await rig(api, script, { cap });
  const judge = createJudge({ model, gateway, samples: 1 });
  return { judge, gateway, provider, ask: () => judge.ask('Is it right?', schema) };
}

test.each(APIS)('over %s it is shown the schema and asked at temperature 0', async (api) => {
  const { ask, gateway, provider } = await start(() => ({ text: VERDICT, model: 'model-b' }), api);

  expect(await ask()).toEqual({ correct: true });
  expect(gateway.calls).toMatchObject([{ modelServed: 'model-b' }]);
  expect(provider.requests[0]?.system).toContain('"correct"');
  expect(JSON.stringify(provider.requests[0]?.body)).toContain('"temperature":0');
});

test.each([
  `\`\`\`json\n${VERDICT}\n\`\`\``,
  `Here it is:\r\n\`\`\`\r\n${VERDICT}\r\n\`\`\`\r\n`,
  `<think>{"correct": false}</think>\n${VERDICT}`,
  `It could be {"correct": false}, but no.\n</think>\n\n${VERDICT}`,
])('%j is a verdict', async (text) => {
  expect(await (await start(() => text)).ask()).toEqual({ correct: true });
});

test.each([
  `The answer claims ${VERDICT}, but it is wrong.`,
  `\`\`\`\n${VERDICT}\n\`\`\`\n\`\`\`\n{"correct": false}\n\`\`\``,
  '{"correct": "yes"}',
  '',
])('%j is no verdict, after three tries', async (text) => {
  const { ask, provider } = await start(() => text);

  expect(await ask()).toBeNull();
  expect(provider.requests).toHaveLength(3);
});

test('an answer that was cut in the middle of a character is sent as valid text', async () => {
  const { judge, provider } = await start(() => VERDICT);
  await judge.ask('😀😀'.slice(0, 3), schema);

  expect(JSON.stringify(provider.requests[0]?.body)).toContain('😀\uFFFD');
});

test('an unreadable verdict is asked for again, with what was wrong', async () => {
  const { ask, provider } = await start(({ index }) => (index ? VERDICT : '{"correct": 1}'));

  expect(await ask()).toEqual({ correct: true });
  expect(provider.requests[1]?.messages.at(-1)?.text).toContain('expected boolean');
});

test('a model that refuses a temperature is asked without one from then on', async () => {
  const refusal = { error: { status: 400, message: "Unsupported parameter: 'temperature'." } };
  const { ask, provider } = await start(({ body }) => ('temperature' in body ? refusal : VERDICT));

  expect([await ask(), await ask()]).toEqual([{ correct: true }, { correct: true }]);
  expect(provider.requests).toHaveLength(3);
});

test('a judge with a bad key or no money gives no verdict', async () => {
  expect(await (await start(() => ({ error: { status: 401 } }))).ask()).toBeNull();
  expect(await (await start(() => VERDICT, 'anthropic', 1)).ask()).toBeNull();
});

test('a verdict is read whatever it quotes: fences, thoughts or another verdict', () => {
  const unit = fc.constantFrom('```', '```json', '\n', '\u2028', '<think>', '</think>', VERDICT, '\\', ' ');
  const property = fc.property(fc.string({ unit }), fc.nat(2), (reason, indent) => {
    const json = JSON.stringify({ reason }, null, indent);

    for (const reply of [json, `Here:\n\`\`\`json\n${json}\n\`\`\``, `<think>Hm.</think>${json}`]) {
      expect(readVerdict(reply, z.object({ reason: z.string() }))).toEqual({ value: { reason } });
    }
  });
  fc.assert(property, { seed: 20_261_225 });
});
