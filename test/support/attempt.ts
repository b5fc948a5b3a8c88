import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import * as z from 'zod';
import type { AgentConfig } from '../../lib/domain/config.js';
import type { Api, Model } from '../../lib/domain/model.js';
import type { Isolation } from '../../lib/domain/sandbox.js';
import type { SpendingAccount } from '../../lib/domain/spending-account.js';
import { findAgent } from '../../lib/runtime/agents/agents.js';
import { AgentClock } from '../../lib/runtime/agents/clock.js';
import { parseMcpTool } from '../../lib/runtime/agents/grant.js';
import { hostInstallInImage } from '../../lib/runtime/agents/install/in-environment.js';
import { runAgent, type AgentRequest, type AgentResult } from '../../lib/runtime/agents/runner.js';
import type { GatewayOptions } from '../../lib/runtime/gateway/contract.js';
import { openGateway } from '../../lib/runtime/gateway/gateway.js';
import { openSandbox } from '../../lib/runtime/sandbox/sandbox.js';
import { testImage } from './engine.js';
import { startProvider, type Script, type ScriptedProvider, type Turn } from './provider.js';
import { atEnd, scratchFolder, scratchRepository, type Files } from './scratch.js';

export const PROVIDER_KEY = 'made-up-provider-key';
export const SEARCH_TOOL = 'mcp__idx__search';

export interface AttemptOptions extends Partial<
  Pick<AgentRequest, 'prompt' | 'systemPrompt' | 'produces' | 'login' | 'workplace'>
> {
  agent: AgentConfig;
  arm?: Partial<AgentRequest['arm']>;
  script?: Script;
  api?: Api;
  model?: string;
  files?: Files;
  isolation?: Isolation;
  allowHosts?: string[];
  account?: SpendingAccount;
  serveBackend?: GatewayOptions['serveBackend'];
  env?: NodeJS.ProcessEnv;
  root?: string;
  signal?: AbortSignal;
}

export interface FinishedAttempt extends AgentResult {
  provider: ScriptedProvider;
  /** The workspace on the host, as the agent left it. */
  workspace: string;
}

export const unlimitedAccount: SpendingAccount = {
  reserve: () => Promise.resolve({ settle: () => Promise.resolve() }),
};

/** A script that gives these turns in order, and then repeats the last. */
export function turns(...list: (Turn | string)[]): Script {
  return ({ index }) => list[Math.min(index, list.length - 1)] ?? '';
}

/** A `command` agent that runs this JavaScript. */
export function nodeAgent(code: string, rest: Partial<AgentConfig> = {}): AgentConfig {
  return { kind: 'command', command: ['node', '--input-type=module', '-e', code], ...rest };
}

/** A backend with the tools that `register` gives it. */
export function serveTools(register: (mcp: McpServer) => void) {
  return async (server: string, request: IncomingMessage, response: ServerResponse) => {
    const mcp = new McpServer({ name: server, version: '1' });
    register(mcp);

    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await mcp.connect(transport);
    await transport.handleRequest(request, response);
  };
}

/** A backend with one tool, which reports what it was asked. */
export const serveIndex = serveTools((mcp) => {
  const inputSchema = { query: z.string(), k: z.number().optional() };
  mcp.registerTool('search', { description: 'Searches the index.', inputSchema }, ({ query, k }) => ({
    content: [{ type: 'text', text: `${k ?? 'some'} hits for ${query}` }],
  }));
});

let defaultSnapshot: string | undefined;

function snapshotOf(files: Files | undefined): string {
  if (files) return scratchRepository(files);
  return (defaultSnapshot ??= scratchRepository({ 'src/a.txt': 'the needle is here\n' }));
}

/** Runs one attempt with a real sandbox and gateway, and a scripted provider. */
export async function attempt(options: AttemptOptions): Promise<FinishedAttempt> {
  const { login = false, allowHosts = [], isolation = 'copy' } = options;
  const env = { PATH: process.env.PATH, HOME: scratchFolder(), PROVIDER_KEY, ...options.env };
  const installed = await findAgent(options.agent, options.root ?? scratchFolder(), env);
  const image = isolation === 'container' ? await testImage('podman') : undefined;
  const agent = image ? hostInstallInImage(installed) : installed;
  const provider = await startProvider(options.script ?? turns('The answer.'));
  atEnd(() => provider.close());

  const api = options.api ?? agent.apis[0] ?? 'anthropic';
  const model: Model = {
    name: options.model ?? 'scripted-model',
    provider: { name: 'scripted', ...provider.config(api, 'PROVIDER_KEY') },
    apis: [api],
    price: { input: 1, output: 1 },
  };

  const snapshot = snapshotOf(options.files);
  const sandbox = await openSandbox({
    isolation,
    image,
    snapshot,
    keepChanges: true,
    mounts: agent.mounts,
    network: 'gateway',
  });
  atEnd(() => sandbox.dispose());

  const clock = new AgentClock();
  const shared = { maxOutputTokens: 4000, env, login, allowHosts };
  const gateway = await openGateway({
    ...shared,
    models: [model],
    account: options.account ?? unlimitedAccount,
    mayLowerLimit: true,
    socketPath: sandbox.socketPath,
    serveBackend: options.serveBackend ?? serveIndex,
    offTheClock: clock.offTheClock,
  });

  const tools = options.arm?.tools ?? ['Read', 'Glob', 'Grep'];
  const result = await runAgent({
    ...{ ...shared, agent, model, sandbox, gateway, clock },
    arm: {
      instructions: false,
      toolSearch: false,
      timeoutMs: 90_000,
      continuationBudget: 0,
      ...options.arm,
      tools,
    },
    prompt: options.prompt ?? 'Where is the needle?',
    systemPrompt: options.systemPrompt,
    workplace: options.workplace,
    produces: options.produces ?? 'answer',
    servers: [...new Set(tools.flatMap((tool) => parseMcpTool(tool)?.server ?? []))],
    signal: options.signal ?? new AbortController().signal,
  });
  return { ...result, provider, workspace: sandbox.outside.workspace };
}
