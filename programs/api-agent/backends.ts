import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { messageOf } from '../../lib/base/input-error.js';
import { contentText } from '../../lib/base/json.js';
import { mcpToolName } from '../../lib/runtime/agents/grant.js';
import { Stop } from './program.js';
import type { Tool } from './tool.js';

/** A 24-hour timeout for MCP requests, so that only the attempt's own time limit applies. */
const LONG_TIMEOUT = { timeout: 86_400_000 };

export interface BackendConnection {
  tools: Tool[];
  instructions: string | undefined;
}

async function listTools(client: Client, server: string, cursor?: string): Promise<Tool[]> {
  const page = await client.listTools({ cursor }, LONG_TIMEOUT);

  const tools = page.tools.map(({ name, description = '', inputSchema }): Tool => ({
    name: mcpToolName({ server, tool: name }),
    description,
    parameters: inputSchema,
    async run(input) {
      const result = await client.callTool({ name, arguments: input }, undefined, LONG_TIMEOUT);
      const text =
        contentText(result.content) ||
        (result.structuredContent ? JSON.stringify(result.structuredContent) : '');
      if (result.isError) throw new Error(text);
      return text;
    },
  }));
  return page.nextCursor ? [...tools, ...(await listTools(client, server, page.nextCursor))] : tools;
}

async function connect(server: string, url: string): Promise<BackendConnection> {
  // Imported here, so that an arm with no backend does not spend time loading the MCP client.
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const { StreamableHTTPClientTransport } =
    await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
  const client = new Client({ name: 'assay', version: '1' });

  try {
    await client.connect(new StreamableHTTPClientTransport(new URL(url)), LONG_TIMEOUT);
    return { tools: await listTools(client, server), instructions: client.getInstructions() };
  } catch (error) {
    throw new Stop(
      'backendError',
      `The agent could not connect to the backend "${server}": ${messageOf(error)}`,
    );
  }
}

export function connectBackends(servers: Record<string, string>): Promise<BackendConnection[]> {
  return Promise.all(Object.entries(servers).map(([server, url]) => connect(server, url)));
}
