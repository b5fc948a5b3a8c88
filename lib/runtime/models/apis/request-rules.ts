import { countOf, textOf, type JsonObject } from '../../../base/json.js';

/** The tiers that cost the listed price or less. */
const ORDINARY_TIERS = /^(auto|default|flex|standard|standard_only|(service_tier_)?unspecified)?$/i;

export function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** Names the first of `fields` that the request uses. */
export function usedField(body: JsonObject, fields: string[]): string | null {
  const used = fields.find((name) => isSet(body[name]));
  return used ? `the field "${used}"` : null;
}

export function dearerTier(tier: unknown): string | null {
  return ORDINARY_TIERS.test(textOf(tier)) ? null : `the service tier "${textOf(tier)}"`;
}

/**
 * A tool's type. One that gives none is the client's own if it has a name. Otherwise its first key is its type, since a
 * proxy such as LiteLLM takes `{ "googleSearch": {} }` for a search.
 */
export function toolType(tool: JsonObject): string {
  const isNamed = 'name' in tool || 'function' in tool;
  return textOf(tool.type) || (isNamed ? 'custom' : (Object.keys(tool)[0] ?? ''));
}

export function serverTool(type: string | undefined): string | null {
  return type === undefined ? null : `the server-side tool "${type}"`;
}

/** The lowest of the run's limit and those that the request sets. */
export function lowest(limit: number, ...asked: unknown[]): number {
  return Math.min(limit, ...asked.map((value) => countOf(value) || limit));
}

/** How many replies a request wants. Servers take a number written as text too. */
export function replyCount(asked: unknown): number {
  return Math.max(1, Math.ceil(Number(asked)) || 1);
}
