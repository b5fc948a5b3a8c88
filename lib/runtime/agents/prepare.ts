import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { GIT_IDENTITY } from '../../base/git.js';
import { InputError, listOf } from '../../base/input-error.js';
import { programPath } from '../../base/package-paths.js';
import { shellWord } from '../../base/shell.js';
import { apiBetween, NO_MODEL, type Api } from '../../domain/model.js';
import type { SandboxCommand } from '../../domain/sandbox.js';
import { addressFrom, proxyVariables } from '../gateway/address.js';
import { secretsOf } from '../sandbox/task-variables.js';
import { CONNECT_SCRIPT } from '../setup/given.js';
import type { LaunchContext } from './definition.js';
import { grantOf, withWrite } from './grant.js';
import { nativeOf, type AgentRequest } from './request.js';

/** A sandbox made ready for an agent. */
export interface PreparedAgent {
  context: LaunchContext;
  /** Text to keep out of whatever is stored. */
  secrets: string[];
  loginFiles: string[];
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

/** The file is outside the workspace, so it is never part of a patch and never left by another attempt. */
async function makeAnswerFile({ agent, produces, sandbox }: AgentRequest): Promise<string | null> {
  const isWanted = produces === 'answer' || agent.definition.dialect === null;
  if (agent.config.answer !== 'file' || !isWanted) return null;

  const folder = join(sandbox.inside.tmp, `answer-${randomUUID().slice(0, 8)}`);
  await sandbox.put(folder, {});
  return join(folder, 'answer.md');
}

function connectScript({ gateway, grant, capabilities }: LaunchContext): Record<string, string> {
  if (!gateway || !grant.native) return {};

  const argv = [
    capabilities.hasOwnRoot ? 'node' : process.execPath,
    programPath('connect-server'),
    `${gateway.url}/mcp/`,
  ];
  return { [CONNECT_SCRIPT]: `exec ${argv.map(shellWord).join(' ')}"$1"\n` };
}

/** Writes the agent's configuration. It runs before the agent does, since an agent can plant links in its home. */
export async function prepareAgent(request: AgentRequest): Promise<PreparedAgent> {
  const { agent, arm, sandbox } = request;
  const { definition } = agent;
  const gateway = request.gateway && addressFrom(sandbox, request.gateway);
  const launch = (context: LaunchContext) => (nativeOf(request) ?? definition).launch(context);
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
    projectServers: request.setup?.servers ?? [],
    otherModels: request.setup?.otherModels ?? {},
    folders: sandbox.inside,
    capabilities: sandbox.capabilities,
    allowHosts: request.allowHosts,
    login: login !== undefined,
    answerFile,
    resumable: arm.continuationBudget > 0,
    systemPrompt: request.systemPrompt,
    continuation: 0,
  };
  const { home, snapshot } = request.setup ?? {};
  const approvals = snapshot ? await definition.native?.approvals?.(snapshot, sandbox.inside) : {};
  if (home) await sandbox.put(sandbox.inside.home, home);
  await sandbox.put(sandbox.inside.home, {
    ...(!request.workplace && { '.gitconfig': GIT_IDENTITY }),
    ...approvals,
    ...connectScript(context),
    ...launch(context).files,
    ...login?.files,
  });

  return {
    context,
    secrets: [...(login?.secrets ?? []), ...secretsOf(request.workplace?.env ?? {})],
    loginFiles: Object.keys(login?.files ?? {}).map((name) => join(sandbox.inside.home, name)),
    commandFor(continuation) {
      const { args, env } = launch({ ...context, continuation });
      return {
        argv: [...agent.argv, ...args],
        env: {
          ...agent.config.env,
          ...request.variables,
          ...env,
          ...proxyVariables(gateway, context.allowHosts, request.taskHosts),
          ...login?.env,
        },
        path: agent.path,
      };
    },
  };
}
