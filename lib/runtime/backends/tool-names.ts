import type { Backend } from '../../domain/config.js';

/** Stands for every tool of a server whose list is not yet known. */
export const EVERY_TOOL = '*';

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
