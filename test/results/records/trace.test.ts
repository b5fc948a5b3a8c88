import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { TRACE_FILE, traceTotals } from '../../../lib/results/records/trace/file.js';
import { formatEvent } from '../../../lib/runtime/models/apis/route.js';
import { APIS, CODECS } from '../../../lib/runtime/models/apis/table.js';
import { spansIn, storedDatasetRun, USAGE } from '../../support/recorded-run.js';

const EMPTY = { request: '{}', response: '{}' };
const linesOf = (folder: string) =>
  gunzipSync(readFileSync(join(folder, TRACE_FILE)))
    .toString()
    .trim()
    .split('\n');

test.each(APIS)('a call over %s has its prompt and reply in the trace, streamed or not', async (api) => {
  const { calling, serving } = CODECS[api];
  const asked = calling.writeRequest({
    model: 'small',
    system: 'Be brief.',
    messages: [{ role: 'user', text: 'Why?' }],
  });
  const toolCalls = [{ id: 'c1', name: 'search', input: { query: 'tides' } }];
  const reply = { id: 'r', model: 'small', text: 'Let me look.', toolCalls, truncated: false, usage: USAGE };
  const responses = [
    JSON.stringify(serving.writeReply(reply, asked)),
    serving.writeStream(reply, asked).map(formatEvent).join(''),
  ];

  const { run, addCall, write } = await storedDatasetRun();
  for (const response of responses) await addCall({ request: JSON.stringify(asked), response }, { api });
  await write();

  const parts = [
    { type: 'text', content: 'Let me look.' },
    { type: 'tool_call', id: 'c1', name: 'search', arguments: { query: 'tides' } },
  ];
  const expected = {
    'gen_ai.system_instructions': '[{"type":"text","content":"Be brief."}]',
    'gen_ai.input.messages': '[{"role":"user","parts":[{"type":"text","content":"Why?"}]}]',
    'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts, finish_reason: 'tool_call' }]),
    'gen_ai.usage.input_tokens': 123,
  };
  expect((await spansIn(run.folder)).slice(0, 2)).toMatchObject([expected, expected]);
});

test('retries and lost calls are spans too, and the record, trace and ledger agree', async () => {
  const { run, addCall, reserve, write } = await storedDatasetRun();
  const nothing = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
  await addCall(
    { request: '{}', response: 'Slow down' },
    { status: 429, error: '429', usage: nothing, cost: 0 },
  );
  await addCall(EMPTY, { retry: 1 });
  await addCall(EMPTY, {}, 'judge');
  await reserve();

  const { usage } = await write();
  const totals = { llm_calls: 4, input_tokens: 246, output_tokens: 14, cost_usd: 0.000007468 };
  expect(usage).toMatchObject({ ...totals, usage_complete: false, by_purpose: { judge: { llm_calls: 1 } } });
  expect(await traceTotals(join(run.folder, TRACE_FILE))).toEqual(totals);
  expect((await spansIn(run.folder)).slice(0, 4)).toMatchObject([
    { 'error.type': '429', 'assay.response.body': 'Slow down' },
    { 'http.request.resend_count': 1 },
    { 'assay.purpose': 'judge' },
    { 'error.type': 'lost', 'assay.estimated': true },
  ]);
});

test("a call is a child of its cell's span, with ids in hex, and the same run gives the same bytes", async () => {
  const { run, addCall, write } = await storedDatasetRun();
  await addCall(EMPTY);
  const { trace } = await write();

  const batch = JSON.parse(linesOf(run.folder).join()) as {
    resourceSpans: { scopeSpans: { spans: Record<string, string>[] }[] }[];
  };
  const [call, cell, other] = batch.resourceSpans[0]?.scopeSpans[0]?.spans ?? [];
  expect(call).toMatchObject({ name: 'chat small', traceId: cell?.traceId, parentSpanId: cell?.spanId });
  expect(`${call?.traceId ?? ''} ${call?.spanId ?? ''}`).toMatch(/^[0-9a-f]{32} [0-9a-f]{16}$/);
  expect(other?.traceId).not.toBe(cell?.traceId);
  expect((await write()).trace.sha256).toBe(trace.sha256);
});
