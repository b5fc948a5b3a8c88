import { setImmediate as nextTurn } from 'node:timers/promises';
import { sumBy } from 'es-toolkit';
import * as z from 'zod';
import { contentKey } from '../../../base/hash.js';
import { groupBy } from '../../../base/lists.js';
import type { Plan } from '../../../domain/plan.js';
import type { Spend } from '../../../storage/runs/ledger.js';
import type { RunStore } from '../../../storage/runs/run-store.js';
import { Batcher, extentSchema } from './batches.js';
import { Compressor, membersOf, type Segment } from './compressor.js';
import { encodeSpan, type Span } from './otlp.js';
import { callSpans } from './spans.js';

/** Raise this when a call's span changes, so that parts which were written before are not used. */
const PART_VERSION = 2;

/**
 * A stretch of the trace: the calls that one cell made for one purpose in one attempt. Those never change, so a retry
 * or a regrade adds parts and leaves the others as they are.
 */
export interface Part {
  /** A hash of what it is made from. */
  key: string;
  cell: string;
  lines: Spend[];
}

/** What is known of a written part without reading it. Its bytes are whole gzip members. */
export const partInfoSchema = z.object({
  key: z.string(),
  bytes: z.number(),
  extent: extentSchema,
  /** When its first call began and its last ended. */
  start: z.number(),
  end: z.number(),
  /** Its calls that had no stored bodies. */
  lost: z.array(z.number()),
});
export type PartInfo = z.infer<typeof partInfoSchema>;

export interface SpanSink {
  /** Called before the first write, with the size of the first line. */
  begin?: (head: number) => Promise<void>;
  write: (bytes: Buffer) => Promise<void>;
}

function stretchesOf(lines: Spend[]): Spend[][] {
  const stretches: Spend[][] = [];

  for (const line of lines) {
    const last = stretches.at(-1);
    if (last?.[0]?.attempt === line.attempt && last[0].purpose === line.purpose) last.push(line);
    else stretches.push([line]);
  }
  return stretches;
}

export function partsOf(plan: Plan, spend: readonly Spend[]): Part[] {
  return [...groupBy(spend, ({ cell }) => cell)].flatMap(([cell, calls]) =>
    stretchesOf(calls).map((lines) => ({
      key: contentKey([PART_VERSION, plan.createdAt, lines]),
      cell,
      lines,
    })),
  );
}

/** False once the bodies of a call that was lost have arrived, as from a worker that was only frozen. */
export async function isCurrent(run: RunStore, { lost }: PartInfo): Promise<boolean> {
  for (const number of lost) {
    if (await run.callReader().fetch(number)) return false;
  }
  return true;
}

/** Compresses spans into `sink`, a line at a time. */
export async function writeSpans(
  plan: Plan,
  spans: AsyncIterable<Span> | Iterable<Span>,
  sink: SpanSink,
): Promise<Pick<PartInfo, 'bytes' | 'extent'>> {
  const batcher = new Batcher(plan);
  const compressor = new Compressor();
  const line: Segment[] = [];
  let bytes = 0;

  async function writeLine(): Promise<void> {
    const members = membersOf(line.splice(0));
    if (bytes === 0) await sink.begin?.(batcher.extent().head);
    bytes += members.length;
    await sink.write(members);
  }

  for await (const span of spans) {
    const segments = compressor.segmentsOf(encodeSpan(span));
    const length = sumBy(segments, (segment) => segment.length);
    if (batcher.overflows(length)) await writeLine();

    line.push(batcher.separatorBefore(length), ...segments);
    batcher.add({ head: length, tail: null });
    // Lets the gateway, which shares this process, serve other cells' calls.
    await nextTurn();
  }

  await writeLine();
  return { bytes, extent: batcher.extent() };
}

/** Makes a part from its stored calls. */
export async function buildPart(
  run: RunStore,
  { key, lines }: Part,
  sink: SpanSink,
  signal?: AbortSignal,
): Promise<PartInfo> {
  const plan = await run.plan();
  const found = { start: Infinity, end: -Infinity, lost: [] as number[] };

  async function* spans(): AsyncGenerator<Span> {
    for await (const { span, lostCall } of callSpans(run, plan, lines)) {
      signal?.throwIfAborted();
      found.start = Math.min(found.start, span.start);
      found.end = Math.max(found.end, span.end);
      if (lostCall !== null) found.lost.push(lostCall);
      yield span;
    }
  }

  const written = await writeSpans(plan, spans(), sink);
  return { key, ...written, ...found };
}
