import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { ListToolsResultSchema, type Tool } from '@modelcontextprotocol/sdk/types.js';
import getPort from 'get-port';
import { InputError, messageOf } from '../../base/input-error.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { hideTokens, tokensOf } from '../setup/tokens.js';
import { openBackendSandbox, prepareBackend, withRepositoryPaths, type Deployment } from './deployment.js';
import { indexId } from './indexes.js';
import { connectOverHttp, connectOverStdio, startServer } from './transports.js';

/** A running backend that has listed its tools. */
export interface Instance {
  client: Client;
  tools: Tool[];
  /** Its tokens, which are kept from the agent. */
  tokens?: string[];
  isUp: () => boolean;
  close: () => Promise<void>;
}

const MOST_PAGES = 1000;

export async function listTools(client: Client): Promise<Tool[]> {
  // A server may offer only resources or prompts.
  if (!client.getServerCapabilities()?.tools) return [];

  const tools: Tool[] = [];
  const cursors = new Set<string>();

  for (let cursor: string | undefined; ;) {
    const page = await client.request({ method: 'tools/list', params: { cursor } }, ListToolsResultSchema);
    tools.push(...page.tools);
    cursor = page.nextCursor;
    if (!cursor) return tools;

    if (cursors.has(cursor))
      throw new Error(`its list of tools never ends, since "nextCursor" repeats "${cursor}"`);
    if (cursors.add(cursor).size >= MOST_PAGES)
      throw new Error(`its list of tools has over ${MOST_PAGES} pages`);
  }
}

export function messageWithCause(error: unknown): string {
  const cause = (error as { cause?: unknown } | undefined)?.cause;
  return cause ? `${messageOf(error)}: ${messageOf(cause)}` : messageOf(error);
}

/** Starts a backend over a private view of its index, or connects to a remote one. */
export async function openInstance(deployment: Deployment): Promise<Instance> {
  const folder = deployment.backend.build
    ? await treeFolder(deployment.storage, indexId(deployment))
    : undefined;
  const sandbox = await openBackendSandbox(deployment, folder ? { folder, access: 'scratch' } : undefined);

  const cleanUps = [() => sandbox.dispose()];
  const close = async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  };

  let tokens: string[] = [];
  let output = '';
  const onOutput = (chunk: Buffer) => (output = (output + chunk.toString()).slice(-2000));

  try {
    const { mcp, start, stop, command } = prepareBackend(
      deployment,
      sandbox,
      deployment.backend.start && (await getPort({ host: '127.0.0.1' })),
    );
    tokens = tokensOf({ url: mcp.url, env: mcp.env ?? {}, headers: mcp.headers ?? {} });
    const server =
      start &&
      startServer(sandbox, command(start), withRepositoryPaths(stop ?? [], deployment.root), onOutput);
    if (server) cleanUps.push(server.stop);

    const client = mcp.url
      ? await connectOverHttp(
          { ...mcp, url: mcp.url, isSse: (mcp.type ?? mcp.transport) === 'sse' },
          () => server?.isRunning() ?? false,
        )
      : await connectOverStdio(sandbox, command([mcp.command ?? '', ...(mcp.args ?? [])]), onOutput);
    cleanUps.push(() => client.close());

    const isUp = () => client.transport !== undefined && (server?.isRunning() ?? true);
    return { client, tools: await listTools(client), tokens, isUp, close };
  } catch (error) {
    await close();
    const { url, command } = deployment.backend.mcp;
    const fix = url
      ? `Check that ${url} is up and speaks MCP.`
      : `Check that "${command ?? ''}" is installed and serves MCP on stdio.`;
    throw new InputError(
      `backend "${deployment.id}" did not start (${messageWithCause(error)}). ${fix}\n${hideTokens(output, tokens)}`.trim(),
    );
  }
}
