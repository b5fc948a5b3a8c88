import type { PlannedArm } from '../../domain/plan.js';
import { grantedBy, offeredName, toolName } from '../backends/tool-names.js';

export const builtinTools = ['Read', 'Glob', 'Grep', 'Bash', 'Write', 'Edit'] as const;
export type BuiltinTool = (typeof builtinTools)[number];

export type ArmSettings = Pick<PlannedArm, 'tools' | 'instructions' | 'toolSearch' | 'effort' | 'native'>;

export interface McpTool {
  server: string;
  tool: string;
}

export interface GrantedTool extends McpTool {
  /** The same tool, by the name that the agent is given for it. */
  offered: McpTool;
}

/** What an arm gives an agent, with its tools sorted by where they come from. */
export interface Grant extends ArmSettings {
  builtins: BuiltinTool[];
  mcp: GrantedTool[];
}

export function mcpToolName({ server, tool }: McpTool): string {
  return toolName(server, tool);
}

export function parseMcpTool(name: string): McpTool | null {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  return server && tool ? { server, tool } : null;
}

function grantedTools(tools: string[]): GrantedTool[] {
  return tools
    .flatMap((name) => parseMcpTool(name) ?? [])
    .map(({ server, tool }) => ({
      server,
      tool,
      offered: { server, tool: offeredName(server, tool, grantedBy(tools, server)) },
    }));
}

export function grantOf({ tools, instructions, toolSearch, effort, native }: ArmSettings): Grant {
  return {
    tools,
    instructions,
    toolSearch,
    effort,
    native,
    builtins: builtinTools.filter((tool) => tools.includes(tool)),
    mcp: grantedTools(tools),
  };
}

/** The grant of an agent that must write its answer to a file. */
export function withWrite(grant: Grant): Grant {
  return grantOf({ ...grant, tools: [...new Set([...grant.tools, 'Write'])] });
}

export function grantsAny(grant: Grant, ...tools: BuiltinTool[]): boolean {
  return tools.some((tool) => grant.builtins.includes(tool));
}
