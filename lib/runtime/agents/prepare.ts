import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, listOf } from '../../base/input-error.js';
import { apiBetween, NO_MODEL, type Api } from '../../domain/model.js';
import { RELAY_PORT, type SandboxCommand } from '../../domain/sandbox.js';
import type { LaunchContext } from './definition.js';
import { grantOf, withWrite } from './grant.js';
import type { AgentRequest } from './request.js';

/** A sandbox made ready for an agent. */
export interface PreparedAgent {
  context: LaunchContext;
  /** Text to keep out of whatever is stored. */
  secrets: string[];
  commandFor(continuation: number): Pick<SandboxCommand, 'argv' | 'env' | 'path'>;
}

function chooseApi({ agent, model }: AgentRequest): Api {
  // The value is unused when the agent calls no model.
  if (!model || agent.apis.length === 0) return 'openai-chat';

  const api = apiBetween(agent, model);
  if (api) return api;

  throw new InputError(
    `${agent.config.kind} speaks ${listOf(agent.apis)}, but the model is served over ${listOf(model.apis)}. ` +
      'Choose another model, or put a translating proxy such as LiteLLM in front of it.',
  );
}

function reachGateway({ gateway, sandbox }: AgentRequest): LaunchContext['gateway'] {
  if (!gateway) return null;

  const port = sandbox.socketPath === undefined ? gateway.port : RELAY_PORT;
  if (port === null) throw new Error('The gateway listens on a socket that this sandbox does not relay.');
  return { url: gateway.baseUrl(port), token: gateway.token };
}

function proxyVariables({ gateway, allowHosts }: LaunchContext): Record<string, string> {
  if (!gateway || allowHosts.length === 0) return {};

  const { origin: proxy, hostname } = new URL(gateway.url);
  return {
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: hostname,
    http_proxy: proxy,
    https_proxy: proxy,
    no_proxy: hostname,
    NODE_USE_ENV_PROXY: '1',
  };
}

/** The file is outside the workspace, so it is never part of a patch and never left by another attempt. */
async function makeAnswerFile({ agent, produces, sandbox }: AgentRequest): Promise<string | null> {
  const isWanted = produces === 'answer' || agent.definition.dialect === null;
  if (agent.config.answer !== 'file' || !isWanted) return null;

  const folder = `answer-${randomUUID().slice(0, 8)}`;
  await mkdir(join(sandbox.outside.tmp, folder));
  return join(sandbox.inside.tmp, folder, 'answer.md');
}

async function writeHome(home: string, files: Record<string, string>): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), content, { mode: 0o600 });
  }
}

/** Writes the agent's configuration. It runs before the agent does, since an agent can plant links in its home. */
export async function prepareAgent(request: AgentRequest): Promise<PreparedAgent> {
  const { agent, arm, sandbox } = request;
  const { definition } = agent;
  const gateway = reachGateway(request);
  const login = request.login ? await definition.login?.(request.env) : undefined;
  const answerFile = await makeAnswerFile(request);

  const context: LaunchContext = {
    install: agent,
    grant: answerFile && definition.dialect ? withWrite(grantOf(arm)) : grantOf(arm),
    model: request.model?.name ?? NO_MODEL,
    api: chooseApi(request),
    isAtCloud: request.model?.provider?.cloud !== undefined,
    maxOutputTokens: request.maxOutputTokens,
    gateway,
    servers: gateway ? Object.fromEntries(request.servers.map((id) => [id, `${gateway.url}/mcp/${id}`])) : {},
    folders: sandbox.inside,
    capabilities: sandbox.capabilities,
    allowHosts: request.allowHosts,
    login: login !== undefined,
    answerFile,
    resumable: arm.continuationBudget > 0,
    continuation: 0,
  };
  await writeHome(sandbox.outside.home, { ...definition.launch(context).files, ...login?.files });

  return {
    context,
    secrets: login?.secrets ?? [],
    commandFor(continuation) {
      const { args, env } = definition.launch({ ...context, continuation });
      return {
        argv: [...agent.argv, ...args],
        env: { ...agent.config.env, ...env, ...proxyVariables(context), ...login?.env },
        path: agent.path,
      };
    },
  };
}
