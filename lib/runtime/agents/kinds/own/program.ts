import { dirname, join } from 'node:path';
import { assayVersion, programPath } from '../../../../base/package-paths.js';
import type { AgentConfig } from '../../../../domain/config.js';
import { gatewayOf, type Install, type AgentLaunch, type LaunchContext } from '../../definition.js';
import { resolveMounts } from '../../install/command.js';
import type { ProgramSettings } from './protocol.js';

const SETTINGS_FILE = 'assay-settings.json';

/** One of the agent programs that ship with Assay. */
export function locateProgram(
  name: string,
  config: AgentConfig,
  root: string,
  env: NodeJS.ProcessEnv,
): Install {
  return {
    argv: ['node', programPath(name)],
    version: assayVersion(),
    warnings: [],
    mounts: resolveMounts(config, root, env),
    path: [],
  };
}

export function launchProgram(context: LaunchContext): AgentLaunch {
  const { grant, answerFile, folders } = context;
  const { url, token } = gatewayOf(context);

  const settings: ProgramSettings = {
    api: context.api,
    baseUrl: url,
    key: token,
    model: context.model,
    maxOutputTokens: context.maxOutputTokens,
    effort: grant.effort,
    builtins: grant.builtins,
    servers: context.servers,
    instructions: grant.instructions,
    answerFolder: answerFile ? dirname(answerFile) : undefined,
    conversationFile: context.resumable ? join(folders.home, 'conversation.json') : undefined,
  };
  return {
    args: [join(folders.home, SETTINGS_FILE)],
    env: {},
    files: { [SETTINGS_FILE]: JSON.stringify(settings) },
  };
}
