import { dirname } from 'node:path';
import { needsAgentSandbox } from '../../../../domain/sandbox.js';
import { gatewayOf, serverEntries, type Cli, type LaunchContext } from '../../definition.js';
import { grantsAny } from '../../grant.js';

const MCP_FILE = 'assay-mcp.json';
const SETTINGS_FILE = 'assay-settings.json';

export const cli: Cli = {
  executable: 'claude',
  package: '@anthropic-ai/claude-code',
  testedVersion: '2.1.358',
  quiet: {
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_AUTOUPDATER: '1',
  },
};

/** The variables of every start. */
export function sharedVariables(context: LaunchContext): Record<string, string> {
  const { url, token } = gatewayOf(context);

  return {
    ...cli.quiet,
    ANTHROPIC_BASE_URL: url,
    ...(!context.login && { ANTHROPIC_API_KEY: token }),
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(context.maxOutputTokens),
    // On macOS it ignores `TMPDIR`.
    CLAUDE_CODE_TMPDIR: context.folders.tmp,
    // Claude Code assumes that the gateway is Anthropic's API. This limits it to the beta features that it would send
    // to a cloud. It also disables tool search, so an arm with tool search goes without it.
    ...(context.isAtCloud && !context.grant.toolSearch && { CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1' }),
  };
}

/** There is no rule for reading: the workspace needs none, and one would open the whole disk. */
function allowRules({ grant, servers, folders, answerFile }: LaunchContext): string[] {
  const writable = [folders.workspace, ...(answerFile ? [dirname(answerFile)] : [])];

  return [
    ...(grantsAny(grant, 'Bash') ? ['Bash'] : []),
    ...(grantsAny(grant, 'Write', 'Edit') ? writable.map((folder) => `Edit(/${folder}/**)`) : []),
    ...Object.keys(servers).map((server) => `mcp__${server}`),
  ];
}

/** The arguments and files of every start. The settings outrank the project's, which could point past the gateway. */
export function launchWith(
  context: LaunchContext,
  args: string[],
  env: Record<string, string>,
  allowed: string[],
) {
  const { grant, answerFile, folders } = context;
  const sandbox = {
    enabled: true,
    allowUnsandboxedCommands: false,
    network: { allowedDomains: context.allowHosts },
  };
  const settings = {
    env,
    permissions: { allow: [...allowRules(context), ...allowed] },
    ...(needsAgentSandbox(context.capabilities) && grantsAny(grant, 'Bash') && { sandbox }),
  };

  return {
    args: [
      ...['--print', '--output-format', 'stream-json', '--verbose', '--model', context.model],
      ...args,
      ...['--mcp-config', `${folders.home}/${MCP_FILE}`],
      ...['--settings', `${folders.home}/${SETTINGS_FILE}`],
      ...(grant.effort ? ['--effort', grant.effort] : []),
      ...(answerFile ? ['--add-dir', dirname(answerFile)] : []),
      ...(context.resumable ? [] : ['--no-session-persistence']),
      ...(context.continuation > 0 ? ['--continue'] : []),
    ],
    env,
    files: {
      [MCP_FILE]: JSON.stringify({
        mcpServers: serverEntries(context, (url) => ({ type: 'http', url })),
      }),
      [SETTINGS_FILE]: JSON.stringify(settings),
    },
  };
}
