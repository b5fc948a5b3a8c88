import { contentKey } from '../../base/hash.js';
import type { Backend } from '../../domain/config.js';

/** Stands for every tool of a server whose list is not yet known. */
export const EVERY_TOOL = '*';

/** The longest full name that every agent and provider takes. */
export const LONGEST_NAME = 63;
const HASH_LENGTH = 6;

export function serverNameOf(id: string, { mcp }: Backend): string {
  return mcp.serverName ?? /^mcp__(.+)__$/.exec(mcp.toolPrefix ?? '')?.[1] ?? id.replace(/[^\w-]/g, '_');
}

export function toolName(server: string, tool: string): string {
  return `mcp__${server}__${tool}`;
}

/** The tools of `server` that a grant names, without their prefix. */
export function grantedBy(grant: readonly string[], server: string): string[] {
  const prefix = toolName(server, '');
  return grant.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

/** The grant with the wildcard of `server` replaced by its real tools. */
export function withDiscovered(grant: readonly string[], server: string, tools: readonly string[]): string[] {
  const expand = (name: string) =>
    name === toolName(server, EVERY_TOOL) ? tools.map((tool) => toolName(server, tool)) : name;
  return [...new Set(grant.flatMap(expand))];
}

/** Normalises a tool's name for comparison, since agents replace the characters that their provider forbids. */
export function fold(name: string): string {
  return name.replace(/[^A-Za-z0-9]/g, '_');
}

/**
 * The name under which an agent is offered a granted tool. Agents drop or merge tools whose names are long, have
 * other characters than these, or differ only in punctuation from one of `granted`.
 */
export function offeredName(server: string, tool: string, granted: readonly string[]): string {
  if (tool === EVERY_TOOL) return tool;

  const plain = tool.replace(/[^\w-]/g, '_');
  const room = LONGEST_NAME - toolName(server, '').length;
  const hasTwin = granted.some((other) => other !== tool && fold(other) === fold(tool));
  if (plain.length <= room && !hasTwin) return plain;
  return `${plain.slice(0, Math.max(room - HASH_LENGTH - 1, 0))}_${contentKey(tool).slice(0, HASH_LENGTH)}`;
}
