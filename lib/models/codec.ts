import type { Conversation, Message, Reply, ToolDefinition } from './conversation.js';
import type { JsonObject } from './json.js';
import type { Usage } from './usage.js';

/** How to be a client of an API. */
export interface Calling {
  path(model: string): string;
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

/** Everything that Assay knows of one API. Its paths start at a base URL with no `/v1`. */
export interface Codec {
  calling: Calling;
  serving: Serving;
}

/** An event whose name repeats its `type`, as in the Messages and Responses APIs. */
export function typedEvent(type: string, fields: JsonObject = {}): ServerEvent {
  return { event: type, data: { type, ...fields } };
}
