import { SpanKind, SpanStatusCode, TraceFlags, type HrTime } from '@opentelemetry/api';
import { resourceFromAttributes } from '@opentelemetry/resources';
import type { ReadableSpan, SpanExporter } from '@opentelemetry/sdk-trace';
import { readBatches, type Batch } from './file.js';
import { SPAN_KINDS } from './otlp.js';

const BILLION = 1_000_000_000n;

const timeOf = (nanoseconds: bigint): HrTime => [
  Number(nanoseconds / BILLION),
  Number(nanoseconds % BILLION),
];

function readableSpans(batch: Batch): ReadableSpan[] {
  const resource = resourceFromAttributes(batch.resource);

  return batch.spans.map((span) => {
    const contextOf = (spanId: string) => ({ traceId: span.traceId, spanId, traceFlags: TraceFlags.SAMPLED });

    return {
      name: span.name,
      kind: span.kind === SPAN_KINDS.client ? SpanKind.CLIENT : SpanKind.INTERNAL,
      spanContext: () => contextOf(span.spanId),
      parentSpanContext: span.parentSpanId ? contextOf(span.parentSpanId) : undefined,
      startTime: timeOf(span.startTimeUnixNano),
      endTime: timeOf(span.endTimeUnixNano),
      duration: timeOf(span.endTimeUnixNano - span.startTimeUnixNano),
      ended: true,
      status:
        span.status.message === undefined
          ? { code: SpanStatusCode.UNSET }
          : { code: SpanStatusCode.ERROR, message: span.status.message },
      attributes: span.attributes,
      links: [],
      events: [],
      resource,
      instrumentationScope: { name: 'assay' },
      droppedAttributesCount: 0,
      droppedEventsCount: 0,
      droppedLinksCount: 0,
    };
  });
}

/** Gives a stored trace to an exporter, a line at a time, and throws the error of the first line that fails. */
export async function sendTrace(file: string, exporter: SpanExporter): Promise<void> {
  try {
    for await (const batch of readBatches(file)) {
      await new Promise<void>((resolve, reject) =>
        exporter.export(readableSpans(batch), ({ error }) => (error ? reject(error) : resolve())),
      );
    }
  } finally {
    await exporter.shutdown();
  }
}
