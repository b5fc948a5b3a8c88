import { dirname } from 'node:path';
import { sdkVariables } from '../../../gateway/sdk-variables.js';
import { thinkingConfig } from '../../../models/apis/gemini/thinking.js';
import {
  gatewayOf,
  serverEntries,
  usesSeatbelt,
  type AgentDefinition,
  type Cli,
  type Dialect,
  type LaunchContext,
} from '../../definition.js';
import { grantsAny } from '../../grant.js';
import { locateCli } from '../../install/cli.js';
import { commonDepartures } from '../departures.js';
import { geminiReader } from './events.js';

const cli: Cli = { executable: 'gemini', package: '@google/gemini-cli', testedVersion: '0.72.0', quiet: {} };

const dialect = {
  builtins: {
    Read: ['read_file'],
    Glob: ['glob'],
    Grep: ['grep_search'],
    Bash: ['run_shell_command'],
    Write: ['write_file'],
    Edit: ['replace'],
  },
  mcpName: ({ server, tool }) => `mcp_${server}_${tool}`,
  longestName: 63,
  extras: (grant) => (grant.instructions ? ['activate_skill'] : []),
} satisfies Dialect;

/**
 * Pins every call to the planned model. By default Gemini CLI swaps some models for newer ones and sends side tasks to
 * others, and the gateway refuses those calls.
 */
function modelSettings({ model, grant }: LaunchContext) {
  const generateContentConfig = { thinkingConfig: thinkingConfig(model, grant.effort?.toUpperCase() ?? '') };
  const effort = { match: { model }, modelConfig: { generateContentConfig } };
  const everyCall = { match: { overrideScope: 'core' }, modelConfig: { model } };

  return {
    modelIdResolutions: { [model]: { default: model, contexts: [] } },
    customOverrides: grant.effort ? [everyCall, effort] : [everyCall],
  };
}

function settings(context: LaunchContext) {
  const { grant } = context;
  // The list must include the backends' tools too, or Gemini CLI silently drops them.
  const core = [
    ...grant.builtins.flatMap((tool) => dialect.builtins[tool]),
    ...grant.mcp.map(dialect.mcpName),
    ...dialect.extras(grant),
  ];

  return {
    security: { auth: { selectedType: 'gemini-api-key' }, toolSandboxing: usesSeatbelt(context) },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    tools: { core },
    mcpServers: serverEntries(context, (httpUrl) => ({ httpUrl, trust: true })),
    context: { includeDirectoryTree: false },
    skills: { enabled: grant.instructions },
    hooksConfig: { enabled: grant.instructions },
    experimental: { enableAgents: false, dynamicModelConfiguration: true },
    advanced: { ignoreLocalEnv: true },
    model: { disableLoopDetection: true },
    modelConfigs: modelSettings(context),
  };
}

export const gemini: AgentDefinition = {
  cli,
  locate: (config, root, env) => locateCli(cli, config, root, env),
  apis: ['gemini'],
  needsModel: true,
  dialect,
  efforts: ['minimal', 'low', 'medium', 'high'],
  toolSearch: false,
  departures: (grant) => [
    ...commonDepartures(grant),
    'The folder tree is left out of the first message, and loop detection is off.',
    'Every call goes to the planned model, side tasks included.',
  ],
  reader: geminiReader,

  launch: (context) => ({
    args: [
      ...['--output-format', 'stream-json', '--model', context.model],
      // Without `yolo` it denies any shell command that redirects its output.
      ...['--skip-trust', '--approval-mode', grantsAny(context.grant, 'Bash') ? 'yolo' : 'default'],
      ...['--allowed-mcp-server-names', Object.keys(context.servers).join(',') || 'none'],
      ...(context.answerFile ? ['--include-directories', dirname(context.answerFile)] : []),
      ...(context.continuation > 0 ? ['--resume', 'latest'] : []),
    ],
    env: {
      ...(context.grant.instructions && { GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
      ...sdkVariables(gatewayOf(context), ['gemini']),
    },
    files: { '.gemini/settings.json': JSON.stringify(settings(context)) },
  }),
};
