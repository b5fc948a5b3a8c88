import type { Conversation, Message, Reply, ToolDefinition } from './conversation.js';
import type { JsonObject } from './json.js';
import type { Usage } from './usage.js';

/** How to be a client of an API. */
export interface Calling {
  path(model: string): string;
  /** Where the provider lists its models. */
  listPath: string;
  headers(key: string): Record<string, string>;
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

/** Usage, with the parts of it that vendors list apart. */
export interface DetailedUsage extends Usage {
  /** The part of `output` that is reasoning. */
  reasoning?: number;
  /** The part of `cacheWrite` that is kept for an hour. */
  cacheWrite1h?: number;
}

export interface ServedReply extends Reply {
  id: string;
  model: string;
  /** Null leaves it out. */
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
  model: string;
  /** The provider's base URL. */
  baseUrl: string;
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
  /** An error that came inside the reply. */
  error: unknown;
}

/** How to bound a call's cost beforehand, and read it afterwards. */
export interface Metering {
  /** What in the request has a cost with no upper bound, or null. */
  unbounded(body: JsonObject): string | null;
  attachments(body: JsonObject): Attachment[];
  /** Sets or lowers the request's output limit in place. Gives the most output that can then be billed. */
  limit(body: JsonObject, limit: OutputLimit): number;
  /** Events that come before any output, after which a provider may still turn the call down. */
  openingEvents?: string[];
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
