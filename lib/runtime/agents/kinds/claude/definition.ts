import { dirname } from 'node:path';
import { needsAgentSandbox } from '../../../../domain/sandbox.js';
import {
  ASSAY_DIALECT,
  gatewayOf,
  serverEntries,
  type AgentDefinition,
  type Cli,
  type LaunchContext,
} from '../../definition.js';
import { grantsAny, type Grant } from '../../grant.js';
import { locateCli } from '../../install/cli.js';
import { commonDepartures, toolSearchDeparture } from '../departures.js';
import { claudeReader } from './events.js';
import { claudeLogin } from './login.js';

const cli: Cli = {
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

/** The tools that an arm's settings switch on. */
function featureTools(grant: Grant): string[] {
  return [...(grant.instructions ? ['Skill'] : []), ...(grant.toolSearch ? ['ToolSearch'] : [])];
}

/**
 * Claude Code's allow rules. There is none for reading: the workspace needs none, and one would open the whole disk.
 */
function permissions({ grant, servers, folders, answerFile }: LaunchContext): string[] {
  const writable = [folders.workspace, ...(answerFile ? [dirname(answerFile)] : [])];

  return [
    ...(grantsAny(grant, 'Bash') ? ['Bash'] : []),
    ...(grantsAny(grant, 'Write', 'Edit') ? writable.map((folder) => `Edit(/${folder}/**)`) : []),
    ...featureTools(grant),
    ...Object.keys(servers).map((server) => `mcp__${server}`),
  ];
}

function variables(context: LaunchContext): Record<string, string> {
  const { url, token } = gatewayOf(context);

  return {
    ...cli.quiet,
    ANTHROPIC_BASE_URL: url,
    ...(!context.login && { ANTHROPIC_API_KEY: token }),
    // The gateway allows only the planned model, so background work must use it too.
    ANTHROPIC_DEFAULT_HAIKU_MODEL: context.model,
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(context.maxOutputTokens),
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
    // Claude Code assumes that the gateway is Anthropic's API. This limits it to the beta features that it would send
    // to a cloud. It also disables tool search, so an arm with tool search goes without it.
    ...(context.isAtCloud && !context.grant.toolSearch && { CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1' }),
    ENABLE_TOOL_SEARCH: String(context.grant.toolSearch),
    ...(!context.grant.instructions && {
      CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
      CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
    }),
  };
}

/** These outrank the project's own settings, which could otherwise point the agent past the gateway. */
function settings(context: LaunchContext) {
  const sandbox = {
    enabled: true,
    allowUnsandboxedCommands: false,
    network: { allowedDomains: context.allowHosts },
  };

  return {
    env: variables(context),
    permissions: { allow: permissions(context) },
    ...(needsAgentSandbox(context.capabilities) && grantsAny(context.grant, 'Bash') && { sandbox }),
  };
}

export const claude: AgentDefinition = {
  cli,
  locate: (config, root, env) => locateCli(cli, config, root, env),
  apis: ['anthropic'],
  needsModel: true,
  dialect: {
    ...ASSAY_DIALECT,
    extras: (grant) => [...featureTools(grant), ...(grant.toolSearch ? ['DeferredToolPlaceholder'] : [])],
  },
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  toolSearch: true,
  departures: (grant) => [
    ...commonDepartures(grant),
    ...toolSearchDeparture(grant),
    'The git status and log are left out of the system prompt.',
  ],
  login: claudeLogin,
  reader: claudeReader,

  launch(context) {
    const { grant, answerFile, folders } = context;
    const mcpServers = serverEntries(context, (url) => ({ type: 'http', url }));

    return {
      args: [
        ...['--print', '--output-format', 'stream-json', '--verbose', '--model', context.model],
        ...['--permission-mode', 'dontAsk', '--tools', [...grant.builtins, ...featureTools(grant)].join(',')],
        ...['--strict-mcp-config', '--mcp-config', `${folders.home}/assay-mcp.json`],
        ...['--settings', `${folders.home}/assay-settings.json`],
        ...['--setting-sources', grant.instructions ? 'project,local' : ''],
        ...(grant.instructions ? [] : ['--disable-slash-commands']),
        ...(grant.effort ? ['--effort', grant.effort] : []),
        ...(answerFile ? ['--add-dir', dirname(answerFile)] : []),
        ...(context.resumable ? [] : ['--no-session-persistence']),
        ...(context.continuation > 0 ? ['--continue'] : []),
      ],
      env: variables(context),
      files: {
        'assay-mcp.json': JSON.stringify({ mcpServers }),
        'assay-settings.json': JSON.stringify(settings(context)),
      },
    };
  },
};
