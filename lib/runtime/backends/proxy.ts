import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  McpError,
  ResultSchema,
  type Request,
  type Result,
} from '@modelcontextprotocol/sdk/types.js';
import { mapValues, pick } from 'es-toolkit';
import { messageOf } from '../../base/input-error.js';
import { hideTokens } from '../setup/tokens.js';
import type { Instance } from './instance.js';

/** In effect no timeout: the agent's own time limit bounds a slow tool. */
const CALL_TIMEOUT_MS = 86_400_000;

interface Grant {
  /** Null for a server that is not running, which then offers nothing. */
  instance: Instance | null;
  /** Null for all that the server has, its resources and prompts included. */
  granted: string[] | null;
  /** The name that the agent is given for a tool. By default, its own. */
  offeredAs?: (tool: string) => string;
  onListed: () => void;
  onOutage: (reason: string) => void;
}

function withoutTokens<Value>(value: Value, tokens: string[] = []): Value {
  if (tokens.length === 0 || value === undefined) return value;
  return JSON.parse(JSON.stringify(value), (_key, entry: unknown) =>
    typeof entry === 'string' ? hideTokens(entry, tokens) : entry,
  ) as Value;
}

async function forward(
  { client, tokens = [] }: Instance,
  { onOutage }: Grant,
  asked: Request,
  signal: AbortSignal,
) {
  try {
    const options = { signal, timeout: CALL_TIMEOUT_MS };
    return withoutTokens(
      await client.request(pick(asked, ['method', 'params']), ResultSchema, options),
      tokens,
    );
  } catch (error) {
    const message = hideTokens(messageOf(error), tokens);
    // An MCP error is the server's own answer. Anything else means that the call never got one.
    if (!(error instanceof McpError) && !signal.aborted) onOutage(message);
    throw Object.assign(
      new Error(message.replace(/^MCP error -?\d+: /, '')),
      error instanceof McpError && { code: error.code },
    );
  }
}

/** Not every agent reads structured content, so a result that has nothing else is given as text too. */
function withText(result: Result): Result {
  const { content, structuredContent } = result;
  if (structuredContent === undefined || (Array.isArray(content) && content.length > 0)) return result;
  return { ...result, content: [{ type: 'text', text: JSON.stringify(structuredContent) }] };
}

function serverFor(grant: Grant) {
  const { instance, granted, offeredAs = (tool: string) => tool, onListed } = grant;
  const { client, tools = [], tokens } = instance ?? {};
  const offered = pick(client?.getServerCapabilities() ?? {}, granted ? [] : ['resources', 'prompts']);
  const listed = tools.filter(({ name }) => granted?.includes(name) ?? true);

  const { server } = new McpServer(client?.getServerVersion() ?? { name: 'backend', version: '0' }, {
    capabilities: { ...mapValues(offered, () => ({})), tools: {} },
    instructions: withoutTokens(client?.getInstructions(), tokens),
  });

  server.setRequestHandler(ListToolsRequestSchema, () => {
    onListed();
    return {
      tools: withoutTokens(
        listed.map((tool) => ({ ...tool, name: offeredAs(tool.name) })),
        tokens,
      ),
    };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ method, params }, { signal }) => {
    const name = granted ? granted.find((tool) => offeredAs(tool) === params.name) : params.name;
    if (!instance || name === undefined)
      return { isError: true, content: [{ type: 'text', text: `There is no tool ${params.name}.` }] };

    const result = await forward(
      instance,
      grant,
      { method, params: { name, arguments: params.arguments } },
      signal,
    );
    return granted ? withText(result) : result;
  });
  if (instance && !granted)
    server.fallbackRequestHandler = (asked, { signal }) => forward(instance, grant, asked, signal);
  return server;
}

/**
 * Answers one MCP request of an agent from a server. Only granted tools are listed or called, so the grant holds for
 * every agent, and the server's tokens never enter the sandbox.
 */
export async function serveGranted(grant: Grant, request: IncomingMessage, response: ServerResponse) {
  if (request.method !== 'POST') {
    response.writeHead(405, { allow: 'POST' }).end();
    return;
  }

  const server = serverFor(grant);
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  response.on('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}
