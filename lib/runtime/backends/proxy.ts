import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CallToolRequestSchema,
  CallToolResultSchema,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../base/input-error.js';
import type { Instance } from './instance.js';

/** In effect no timeout: the agent's own time limit bounds a slow tool. */
const CALL_TIMEOUT_MS = 86_400_000;

interface Grant {
  instance: Instance;
  granted: string[];
  onOutage: (reason: string) => void;
}

/**
 * Answers one MCP request of an agent from a backend. Only granted tools are listed or called,
 * so the grant holds for every agent, and a remote backend's headers never enter the sandbox.
 */
export async function serveGranted(
  { instance, granted, onOutage }: Grant,
  request: IncomingMessage,
  response: ServerResponse,
) {
  if (request.method !== 'POST') {
    response.writeHead(405, { allow: 'POST' }).end();
    return;
  }

  const { client } = instance;
  const { server } = new McpServer(client.getServerVersion() ?? { name: 'backend', version: '0' }, {
    capabilities: { tools: {} },
    instructions: client.getInstructions(),
  });

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: instance.tools.filter(({ name }) => granted.includes(name)),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: input } }, { signal }) => {
    if (!granted.includes(name))
      return { isError: true, content: [{ type: 'text', text: `There is no tool ${name}.` }] };

    const call = { method: 'tools/call', params: { name, arguments: input } };
    return client
      .request(call, CallToolResultSchema, { signal, timeout: CALL_TIMEOUT_MS })
      .catch((error: unknown) => {
        // An MCP error is the server's own answer. Anything else means that the call never got one.
        if (!(error instanceof McpError) && !signal.aborted) onOutage(messageOf(error));
        throw error;
      });
  });

  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  response.on('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}
