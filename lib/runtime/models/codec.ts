import type { JsonObject } from '../../base/json.js';
import type { Usage } from '../../domain/usage.js';
import type { Conversation, Message, Reply, ToolDefinition } from './conversation.js';

/** How to be a client of an API. */
export interface Calling {
  path(model: string): string;
  /** Where the provider lists its models. */
  listPath: string;
  headers(key: string): Record<string, string>;
  /** Sent unless the request has its own. */
  versionHeaders?: Record<string, string>;
  /** Where a request's tokens are counted, for free. */
  countPath?(model: string): string;
  writeRequest(conversation: Conversation): JsonObject;
  readReply(body: JsonObject): Reply;
}

/** What a request's path says. Gemini names the model and streaming there; the others, in the body. */
export interface Endpoint {
  /** Counting tokens is free. */
  action: 'generate' | 'count';
  model?: string;
  stream?: boolean;
}

export interface ReadRequest {
  system: string;
  messages: Message[];
  tools: ToolDefinition[];
  maxOutputTokens?: number;
}

/** Usage, with the sub-counts that some vendors report. */
export interface DetailedUsage extends Usage {
  /** The part of `output` that is reasoning. */
  reasoning?: number;
  /** The part of `cacheWrite` that is kept for an hour. */
  cacheWrite1h?: number;
}

export interface ServedReply extends Reply {
  id: string;
  model: string;
  /** When null, the reply is written with no usage. */
  usage: DetailedUsage | null;
}

export interface ServerEvent {
  event?: string;
  data: JsonObject | string;
}

/** How to be a server of an API. */
export interface Serving {
  endpoint(path: string): Endpoint | null;
  readRequest(body: JsonObject): ReadRequest;
  writeReply(reply: ServedReply, request: JsonObject): JsonObject;
  writeStream(reply: ServedReply, request: JsonObject): ServerEvent[];
  writeTokenCount(tokens: number): JsonObject;
  writeError(status: number, message: string): JsonObject;
}

/** A part of a request that is not text, and so is not billed by its length. */
export interface Attachment {
  mediaType: string;
  /** Null when the request only points to it. */
  data: string | null;
}

export interface OutputLimit {
  tokens: number;
  /** The provider's name for the limit, in an API that has two. */
  field: string;
}

/** What is known of a reply so far. */
export interface MeterReading {
  modelServed: string | null;
  toolsCalled: string[];
  truncated: boolean;
  /** The model has finished, and only closing events can follow. */
  isEnding: boolean;
  /** The vendor's own counts, for an API that spreads them over several events. */
  counts: JsonObject;
  usage: DetailedUsage | null;
  /** How the provider says that it served the call: its tier, speed or region. */
  service: string[];
  /** What the provider says that it charged. */
  chargedUsd: number | null;
  /** An error that came inside the reply. */
  error: unknown;
}

/** How to bound a call's cost beforehand, and read it afterwards. */
export interface Metering {
  /** What in the request has a cost with no upper bound, or null. */
  unbounded(body: JsonObject): string | null;
  attachments(body: JsonObject): Attachment[];
  /** Sets or lowers the request's output limit in place, and gives it. */
  limit(body: JsonObject, limit: OutputLimit): number;
  /** How many replies the request asks for, in an API that allows several. Each has the whole limit. */
  replies?(body: JsonObject): number;
  /** The request's own budget for thinking, which its output limit must stay above. */
  thinkingBudget(body: JsonObject): number;
  /** The value of `service_tier` that asks for the listed price. */
  defaultTier?: string;
  /** The field that holds the conversation. */
  turnsField: string;
  /**
   * The parts of a request that its token count may omit and a later request's may include, such as thinking blocks and
   * deferred tools. Null when that can be any part.
   */
  unbilledParts(body: JsonObject): unknown[] | null;
  /** Whether an event holds some of the model's output. Until one does, a provider may still turn the call down. */
  hasOutput(event: JsonObject): boolean;
  /** Its streams have an event for an error, so that no client takes one for the end of a reply. */
  hasErrorEvents?: true;
  /** Takes in one event of a stream, or a whole reply. */
  observe(event: JsonObject, reading: MeterReading): void;
  /** Whether an event came only because `limit` asked for it, so that the agent does not expect it. */
  isUnasked?(event: JsonObject, request: JsonObject): boolean;
}

/** Everything that Assay knows of one API. Its paths start at a base URL with no `/v1`. */
export interface Codec {
  calling: Calling;
  serving: Serving;
  metering: Metering;
}

/** An event whose name repeats its `type`, as in the Messages and Responses APIs. */
export function typedEvent(type: string, fields: JsonObject = {}): ServerEvent {
  return { event: type, data: { type, ...fields } };
}
