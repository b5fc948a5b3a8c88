import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { createGunzip } from 'node:zlib';
import * as z from 'zod';
import { sumUsd } from '../../../domain/money.js';
import type { Totals } from '../../../domain/record.js';

export const TRACE_FILE = 'trace.jsonl.gz';

const valueSchema = z.union([
  z.object({ stringValue: z.string() }).transform(({ stringValue }) => stringValue),
  z.object({ intValue: z.string() }).transform(({ intValue }) => Number(intValue)),
  z.object({ doubleValue: z.number() }).transform(({ doubleValue }) => doubleValue),
  z.object({ boolValue: z.boolean() }).transform(({ boolValue }) => boolValue),
  z
    .object({ arrayValue: z.object({ values: z.array(z.object({ stringValue: z.string() })) }) })
    .transform(({ arrayValue }) => arrayValue.values.map(({ stringValue }) => stringValue)),
]);

const attributesSchema = z
  .array(z.object({ key: z.string(), value: valueSchema }))
  .transform((attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, value])));

const spanSchema = z.object({
  traceId: z.string(),
  spanId: z.string(),
  parentSpanId: z.string().optional(),
  name: z.string(),
  kind: z.number(),
  startTimeUnixNano: z.coerce.bigint(),
  endTimeUnixNano: z.coerce.bigint(),
  attributes: attributesSchema,
  /** Only an error has a message. */
  status: z.object({ message: z.string().optional() }),
});

const batchSchema = z
  .object({
    resourceSpans: z.tuple([
      z.object({
        resource: z.object({ attributes: attributesSchema }),
        scopeSpans: z.tuple([z.object({ spans: z.array(spanSchema) })]),
      }),
    ]),
  })
  .transform(({ resourceSpans: [{ resource, scopeSpans }] }) => ({
    resource: resource.attributes,
    spans: scopeSpans[0].spans,
  }));
export type Batch = z.infer<typeof batchSchema>;

/** Each line of a trace, which is one OTLP export request. */
export async function* readBatches(file: string): AsyncGenerator<Batch> {
  const source = createReadStream(file);
  const input = source.pipe(createGunzip());
  source.on('error', (error) => input.destroy(error));

  for await (const line of createInterface({ input, crlfDelay: Infinity }))
    yield batchSchema.parse(JSON.parse(line));
}

/** The attributes of each span of a trace. */
export async function* readSpans(file: string): AsyncGenerator<Record<string, unknown>> {
  for await (const { spans } of readBatches(file)) yield* spans.map(({ attributes }) => attributes);
}

/** What a trace's model calls add up to. */
export async function traceTotals(file: string): Promise<Totals> {
  const totals = { llm_calls: 0, input_tokens: 0, output_tokens: 0, cost_usd: 0 };

  for await (const span of readSpans(file)) {
    if (span['gen_ai.operation.name'] !== 'chat') continue;
    totals.llm_calls++;
    totals.input_tokens += Number(span['gen_ai.usage.input_tokens'] ?? 0);
    totals.output_tokens += Number(span['gen_ai.usage.output_tokens'] ?? 0);
    totals.cost_usd = sumUsd([totals.cost_usd, Number(span['assay.cost_usd'])]);
  }
  return totals;
}
