import { EVERY_TOOL, fold } from '../../backends/tool-names.js';
import type { Dialect } from '../definition.js';
import { mcpToolName, type BuiltinTool, type Grant, type GrantedTool, type McpTool } from '../grant.js';

/** When one of an agent's tools provides several of Assay's, as a shell does, it is recorded as the first of these. */
const WIDEST_FIRST: BuiltinTool[] = ['Bash', 'Edit', 'Write', 'Grep', 'Glob', 'Read'];

/** The tools that an agent should send to the model for a grant. Its methods take the agent's own tool names. */
export class DeclaredTools {
  constructor(
    private readonly dialect: Dialect,
    private readonly grant: Grant,
  ) {}

  /** Assay's name for a tool, or the agent's own where there is none. */
  assayName(name: string): string {
    const builtin = WIDEST_FIRST.find((tool) => this.dialect.builtins[tool].includes(name));
    const mcp = this.grant.mcp.map((granted) => this.asMcpTool(granted, name)).find((tool) => tool !== null);
    return builtin ?? (mcp ? mcpToolName(mcp) : name);
  }

  allows(name: string): boolean {
    return (
      this.grant.builtins.some((tool) => this.dialect.builtins[tool].includes(name)) ||
      this.grant.mcp.some((granted) => this.asMcpTool(granted, name)) ||
      (this.dialect.extras?.(this.grant) ?? []).includes(name)
    );
  }

  /** The granted tools that `offered` lacks, in Assay's names. */
  missingFrom(offered: string[]): string[] {
    const builtins = this.grant.builtins.filter(
      (tool) => !this.dialect.builtins[tool].some((name) => offered.includes(name)),
    );
    // With tool search, a backend's tools are sent only after the model has searched for them.
    const expected = this.grant.toolSearch ? [] : this.grant.mcp;
    const mcp = expected.filter((granted) => !offered.some((name) => this.asMcpTool(granted, name)));

    return [...builtins, ...mcp.map(mcpToolName)];
  }

  private asMcpTool(granted: GrantedTool, name: string): McpTool | null {
    if (granted.tool !== EVERY_TOOL) {
      return fold(this.dialect.mcpName(granted.offered)) === fold(name) ? granted : null;
    }

    const prefix = this.dialect.mcpName({ server: granted.server, tool: '' });
    const isOfServer = fold(name).startsWith(fold(prefix));
    return isOfServer ? { server: granted.server, tool: name.slice(prefix.length) } : null;
  }
}
