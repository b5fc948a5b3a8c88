import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { createGunzip } from 'node:zlib';
import * as z from 'zod';
import { sumUsd } from '../../../domain/money.js';
import type { Totals } from '../../../domain/record.js';

export const TRACE_FILE = 'trace.jsonl.gz';

/** Each line of a trace, which is one OTLP export request. */
export function readBatches(file: string): AsyncIterable<string> {
  const source = createReadStream(file);
  const input = source.pipe(createGunzip());
  source.on('error', (error) => input.destroy(error));
  return createInterface({ input, crlfDelay: Infinity });
}

const attributeSchema = z.object({ key: z.string(), value: z.record(z.string(), z.unknown()) });
const spansSchema = z.array(z.object({ attributes: z.array(attributeSchema) }));
const batchSchema = z.object({
  resourceSpans: z.array(z.object({ scopeSpans: z.array(z.object({ spans: spansSchema })) })),
});

/** The attributes of each span of a trace. */
export async function* readSpans(file: string): AsyncGenerator<Record<string, unknown>> {
  for await (const line of readBatches(file)) {
    const scopes = batchSchema.parse(JSON.parse(line)).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans);

    for (const { attributes } of scopes.flatMap(({ spans }) => spans)) {
      yield Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
    }
  }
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
