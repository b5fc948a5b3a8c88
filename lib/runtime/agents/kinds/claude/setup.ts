import { textsOf } from '../../../../base/json.js';
import { alwaysUnlessScoped, onDemand, type SetupDescription } from '../../../setup/description.js';

const OWN_INSTRUCTIONS = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
const instructions = { kind: 'instructions', imports: true } as const;

export const claudeSetup: SetupDescription = {
  files: [
    { ...instructions, globs: [...OWN_INSTRUCTIONS, '~/.claude/CLAUDE.md'], loads: 'always' },
    { ...instructions, globs: ['**/CLAUDE.md', '**/CLAUDE.local.md'], loads: 'on_demand' },
    { ...instructions, globs: ['AGENTS.md', '.claude/AGENTS.md'], loads: 'always', unless: OWN_INSTRUCTIONS },
    { ...instructions, globs: ['**/AGENTS.md'], loads: 'on_demand', unless: OWN_INSTRUCTIONS },
    {
      ...instructions,
      globs: ['.claude/rules/**/*.md', '~/.claude/rules/**/*.md'],
      loads: alwaysUnlessScoped,
    },
    { ...instructions, globs: ['**/.claude/rules/**/*.md'], loads: 'on_demand' },
    onDemand('skill', '**/.claude/skills/*/SKILL.md', '~/.claude/skills/*/SKILL.md'),
    onDemand('command', '.claude/commands/**/*.md', '~/.claude/commands/**/*.md'),
    {
      ...onDemand('subagent', '.claude/agents/**/*.md', '~/.claude/agents/**/*.md'),
      loads: (_fields, text) => (/^---/.test(text) ? 'on_demand' : 'never'),
    },
    onDemand('instructions', '.claude/output-styles/*.md', '~/.claude/output-styles/*.md'),
  ],
  settings: [
    {
      globs: ['.claude/settings.json', '.claude/settings.local.json', '~/.claude/settings.json'],
      isStrict: true,
      hooks: true,
      plugins: true,
      serversOff: (settings) => textsOf(settings.disabledMcpjsonServers),
    },
    { globs: ['.mcp.json'], isStrict: true, servers: { key: 'mcpServers', format: 'common' } },
  ],
  folders: ['.claude'],
  personal: [
    '.claude/CLAUDE.md',
    ...['rules', 'skills', 'commands', 'agents', 'output-styles'].map((name) => `.claude/${name}`),
  ],
  nativeOnly: ['subagent', 'mcp', 'plugin'],
};
