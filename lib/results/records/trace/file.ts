import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import * as z from 'zod';
import { sha256OfFiles } from '../../../base/hash.js';
import { sumUsd } from '../../../domain/money.js';
import type { Totals } from '../../../domain/record.js';
import type { RunData, RunStore } from '../../../storage/runs/run-store.js';
import { encodeBatch, encodeSpan } from './otlp.js';
import { spansOf } from './spans.js';

export const TRACE_FILE = 'trace.jsonl.gz';
const TRACE_VERSION = 1;
/** Well under the 4 MB that collectors take in one request by default. */
const BATCH_CHARACTERS = 1_000_000;

async function* batchesOf(run: RunStore, data: RunData): AsyncGenerator<string> {
  const resource = {
    'service.name': 'assay',
    'service.version': data.plan.assayVersion,
    'assay.run': run.id,
    'assay.schema_version': TRACE_VERSION,
  };
  let spans: string[] = [];
  let characters = 0;

  for await (const span of spansOf(run, data)) {
    const encoded = encodeSpan(span);
    if (spans.length > 0 && characters + encoded.length > BATCH_CHARACTERS) {
      yield `${encodeBatch(resource, spans)}\n`;
      [spans, characters] = [[], 0];
    }
    spans.push(encoded);
    characters += encoded.length;
  }
  yield `${encodeBatch(resource, spans)}\n`;
}

/** Streams the run's trace into its folder, and gives the file's SHA-256. The same data give the same bytes. */
export async function writeTrace(run: RunStore, data: RunData): Promise<string> {
  const draft = join(run.folder, `.${randomUUID()}`);
  await mkdir(run.folder, { recursive: true });

  try {
    await pipeline(batchesOf(run, data), createGzip({ level: 3 }), createWriteStream(draft));
    const hash = await sha256OfFiles([draft]);
    await rename(draft, join(run.folder, TRACE_FILE));
    return hash;
  } finally {
    await rm(draft, { force: true });
  }
}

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
