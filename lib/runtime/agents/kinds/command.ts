import { join } from 'node:path';
import { InputError } from '../../../base/input-error.js';
import { apiSchema } from '../../../domain/model.js';
import { sdkVariables } from '../../gateway/sdk-variables.js';
import { serverEntries, type AgentDefinition } from '../definition.js';
import { locateCommand } from '../install/command.js';
import { textReader } from '../stream/readers.js';

const MCP_CONFIG = '.assay-mcp.json';

/** Any program that reads a prompt on standard input. */
export const command: AgentDefinition = {
  locate(config, root, env) {
    if (config.command) return Promise.resolve(locateCommand(config.command, config, root, env));
    throw new InputError('An agent of kind "command" needs "command", such as ["node", "agent.js"].');
  },
  apis: apiSchema.options,
  needsModel: false,
  dialect: null,
  builtinEnforcement: () => 'ungated',
  efforts: null,
  toolSearch: true,
  departures: () => [],
  reader: textReader,

  launch(context) {
    const { grant, answerFile, gateway } = context;
    const mcpServers = serverEntries(context, (url) => ({ type: 'http', url }));

    return {
      args: [],
      env: {
        ...(gateway && sdkVariables(gateway, ['anthropic', 'openai', 'gemini'])),
        ASSAY_MODEL: context.model,
        ASSAY_TOOLS: grant.tools.join(','),
        ASSAY_MCP_CONFIG: join(context.folders.home, MCP_CONFIG),
        ASSAY_MAX_OUTPUT_TOKENS: String(context.maxOutputTokens),
        ASSAY_CONTINUATION: String(context.continuation),
        ...(grant.effort && { ASSAY_EFFORT: grant.effort }),
        ...(grant.toolSearch && { ASSAY_TOOL_SEARCH: '1' }),
        ...(answerFile && { ASSAY_ANSWER_FILE: answerFile }),
      },
      files: { [MCP_CONFIG]: JSON.stringify({ mcpServers }) },
    };
  },
};
