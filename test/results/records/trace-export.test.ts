import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import type { Plan } from '../../../lib/domain/plan.js';
import { readBatches, TRACE_FILE } from '../../../lib/results/records/trace/file.js';
import { providerNameOf } from '../../../lib/results/records/trace/provider-names.js';
import { recordNotes } from '../../../lib/results/records/write.js';
import { startHttpServer } from '../../support/http-server.js';
import { storedDatasetRun } from '../../support/recorded-run.js';

interface SentSpan {
  parentSpanId?: string;
  attributes: { key: string; value: Record<string, unknown> }[];
}
interface Sent {
  resourceSpans: [{ scopeSpans: [{ spans: [SentSpan, ...SentSpan[]] }] }];
}

const ENV = { ...process.env };
afterEach(() => {
  process.env = { ...ENV };
});

async function collectorWith(variables: Record<string, string>, statusFor: (type?: string) => number) {
  const collector = await startHttpServer((request, response) =>
    response.writeHead(statusFor(request.headers['content-type'])).end(),
  );
  Object.assign(process.env, { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...variables });
  return collector;
}

test('a trace goes to an OTLP endpoint in bounded batches, once, and again only after a failure', async () => {
  const statuses = [500];
  const collector = await collectorWith(
    { OTEL_EXPORTER_OTLP_HEADERS: 'x-key=a%20b' },
    () => statuses.pop() ?? 200,
  );
  const { run, addCall, write } = await storedDatasetRun();
  const request = JSON.stringify({ messages: [{ role: 'user', content: 'long '.repeat(130_000) }] });
  for (let count = 0; count < 2; count++) await addCall({ request, response: '{}' });

  expect(recordNotes(await write())[0]).toContain(
    'did not reach the OTLP endpoint: the endpoint answered 500',
  );
  await write();
  expect((await write()).trace.export).toEqual({ error: null });

  const sent = collector.requests.slice(1);
  expect(sent).toMatchObject(Array(2).fill({ path: '/v1/traces', headers: { 'x-key': 'a b' } }));

  for await (const stored of readBatches(join(run.folder, TRACE_FILE))) {
    const { spans } = (JSON.parse(String(sent.shift()?.body)) as Sent).resourceSpans[0].scopeSpans[0];
    const values = spans[0].attributes.map(({ key, value }) => [key, Object.values(value)[0]] as const);

    expect(spans).toMatchObject(
      stored.spans.map(({ traceId, spanId, name, kind, startTimeUnixNano, endTimeUnixNano }) => ({
        traceId,
        spanId,
        name,
        kind,
        startTimeUnixNano: String(startTimeUnixNano),
        endTimeUnixNano: String(endTimeUnixNano),
      })),
    );
    expect(spans.map(({ parentSpanId }) => parentSpanId)).toEqual(
      stored.spans.map(({ parentSpanId }) => parentSpanId),
    );
    expect(Object.fromEntries(values)).toEqual({
      ...stored.spans[0]?.attributes,
      'gen_ai.response.finish_reasons': { values: [{ stringValue: 'stop' }] },
    });
  }
  expect(sent).toEqual([]);
});

const [JSON_TYPE, PROTOBUF] = ['application/json', 'application/x-protobuf'];

test.each([
  [{}, [JSON_TYPE, PROTOBUF], null],
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf' }, [PROTOBUF], null],
  [
    { OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc', OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/protobuf' },
    [PROTOBUF],
    null,
  ],
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' }, [JSON_TYPE], 'the endpoint answered 415'],
  [
    { OTEL_EXPORTER_OTLP_PROTOCOL: 'proto' },
    [],
    'OTEL_EXPORTER_OTLP_PROTOCOL is "proto", and the protocols are http/json, http/protobuf and grpc',
  ],
  [
    { OTEL_EXPORTER_OTLP_ENDPOINT: 'localhost:4318' },
    [],
    'OTEL_EXPORTER_OTLP_ENDPOINT must be a URL, such as http://localhost:4318',
  ],
])('with %j, a receiver of protobuf alone is sent %j', async (variables, types, error) => {
  const collector = await collectorWith(variables, (type) => (type === PROTOBUF ? 200 : 415));
  const { write } = await storedDatasetRun();

  expect((await write()).trace.export).toEqual({ error });
  expect(collector.requests.map(({ headers }) => headers['content-type'])).toEqual(types);
});

test.each([
  ['claude-x', { name: 'aws', cloud: 'bedrock' }, 'aws.bedrock'],
  ['claude-x', { name: 'google', cloud: 'vertex' }, 'gcp.vertex_ai'],
  ['claude-x', { name: 'work', cloud: 'azure' }, 'azure.ai.inference'],
  ['gpt-x', { name: 'work', cloud: 'azure' }, 'azure.ai.openai'],
  ['gemini-x', { name: 'gemini', baseUrl: 'http://proxy.internal' }, 'gcp.gemini'],
  ['claude-x', { name: 'team', baseUrl: 'https://api.anthropic.com' }, 'anthropic'],
  ['grok', { name: 'xai', baseUrl: 'https://api.x.ai/v1' }, 'x_ai'],
  ['small', { name: 'ollama', baseUrl: 'http://127.0.0.1:11434/v1' }, 'ollama'],
  ['offline', null, 'assay'],
])('%s at %j has the provider name %s', (model, provider, name) => {
  expect(providerNameOf({ [model]: { provider } } as Plan['models'], model)).toBe(name);
});
