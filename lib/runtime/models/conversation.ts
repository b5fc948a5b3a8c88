import type { JsonObject } from '../../base/json.js';

export interface ToolDefinition {
  /** As it is on the wire. A namespaced Responses tool is `<namespace>__<name>`. */
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: JsonObject;
}

export interface ToolCall {
  id: string;
  name: string;
  input: JsonObject;
}

export interface AssistantTurn {
  text: string;
  toolCalls: ToolCall[];
  /** The turn in the vendor's own shape. Reasoning models need it back unchanged, signatures and all. */
  native?: JsonObject[];
}

export interface ToolResult {
  callId: string;
  /** The tool that was called. */
  name: string;
  text: string;
  isError?: boolean;
}

/** To go on from a reply, append `{ role: 'assistant', ...reply }` and one `tool` message for each call. */
export type Message =
  { role: 'user'; text: string } | ({ role: 'assistant' } & AssistantTurn) | ({ role: 'tool' } & ToolResult);

/** A request to a model, whatever the API. */
export interface Conversation {
  model: string;
  system?: string;
  messages: Message[];
  tools?: ToolDefinition[];
  maxOutputTokens?: number;
  temperature?: number;
  /** How hard the model thinks, in the vendor's own words. */
  effort?: string;
  /** The conversation will continue, so ask for prompt caching in an API that needs to be asked. */
  cache?: boolean;
}

export interface Reply extends AssistantTurn {
  /** It was cut off at the output limit. */
  truncated: boolean;
}

/** Fills in the name of each result's tool, which most APIs leave to the call. */
export function withToolNames(messages: Message[]): Message[] {
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? message.toolCalls : []));
  const names = new Map(calls.map((call) => [call.id, call.name]));

  return messages.map((message) =>
    message.role === 'tool' ? { ...message, name: names.get(message.callId) ?? '' } : message,
  );
}

/** Joins neighbours of one role, for APIs that want the results of parallel calls in a single turn. */
export function joinTurns(turns: { role: string; parts: JsonObject[] }[]): typeof turns {
  const joined: typeof turns = [];

  for (const { role, parts } of turns) {
    const last = joined.at(-1);
    if (last?.role === role) last.parts.push(...parts);
    else joined.push({ role, parts: [...parts] });
  }
  return joined;
}
