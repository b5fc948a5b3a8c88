import { sha256 } from '../../../base/hash.js';

/** OTLP/JSON, as the OpenTelemetry protocol specifies it: ids in hex, and 64-bit numbers as strings. */

type Value = string | number | boolean | string[];
/** Null and undefined are left out. */
export type Attributes = Record<string, Value | null | undefined>;

export interface Span {
  /** Any text that the spans of one trace share. Trace and span ids are hashed from it, so they are reproducible. */
  trace: string;
  id: string;
  parent?: string;
  name: string;
  kind: keyof typeof SPAN_KINDS;
  /** Milliseconds since the epoch. */
  start: number;
  end: number;
  attributes: Attributes;
  error: string | null;
}

export const SPAN_KINDS = { internal: 1, client: 3 };
const STATUS_ERROR = 2;
/** Attributes that are always encoded as doubles, so that their type does not change when a value is a whole number. */
const FRACTIONAL = /\.(cost_usd|score)$/;

function encodeValue(key: string, value: Exclude<Value, string>): object {
  if (typeof value === 'boolean') return { boolValue: value };
  if (Array.isArray(value)) return { arrayValue: { values: value.map((text) => ({ stringValue: text })) } };
  return Number.isInteger(value) && !FRACTIONAL.test(key)
    ? { intValue: String(value) }
    : { doubleValue: value };
}

/** JSON, or a text that has yet to be escaped for the JSON string that it stands in. */
export type SpanPiece = string | { text: string };

function encodeAttribute(key: string, value: Value): SpanPiece[] {
  if (typeof value !== 'string') return [JSON.stringify({ key, value: encodeValue(key, value) })];
  return [`{"key":${JSON.stringify(key)},"value":{"stringValue":"`, { text: value }, '"}}'];
}

function encodeAttributes(attributes: Attributes): SpanPiece[] {
  const encoded = Object.entries(attributes).flatMap(([key, value]) =>
    value === null || value === undefined ? [] : [',', ...encodeAttribute(key, value)],
  );
  return ['"attributes":[', ...encoded.slice(1), ']'];
}

/** The text inside the quotes of a JSON string. */
export const escaped = (text: string) => JSON.stringify(text).slice(1, -1);

const nanoseconds = (milliseconds: number) => String(BigInt(Math.round(milliseconds)) * 1_000_000n);

export function encodeSpan({
  trace,
  id,
  parent,
  name,
  kind,
  start,
  end,
  attributes,
  error,
}: Span): SpanPiece[] {
  const spanId = (text: string) => sha256(`${trace} ${text}`).slice(0, 16);

  const heading = JSON.stringify({
    traceId: sha256(trace).slice(0, 32),
    spanId: spanId(id),
    parentSpanId: parent && spanId(parent),
    name,
    kind: SPAN_KINDS[kind],
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(end),
  });
  const status = JSON.stringify(error === null ? {} : { code: STATUS_ERROR, message: error });

  return [`${heading.slice(0, -1)},`, ...encodeAttributes(attributes), `,"status":${status}}`];
}

/** An export request is this opening, encoded spans with commas between them, and `BATCH_CLOSING`. */
export function batchOpening(resource: Attributes): string {
  const attributes = encodeAttributes(resource).map((piece) =>
    typeof piece === 'string' ? piece : escaped(piece.text),
  );
  return `{"resourceSpans":[{"resource":{${attributes.join('')}},"scopeSpans":[{"scope":{"name":"assay"},"spans":[`;
}

export const BATCH_CLOSING = ']}]}]}';
