import { alwaysUnlessScoped, onDemand, type SetupDescription } from '../../../setup/description.js';

const instructions = { kind: 'instructions', imports: true } as const;
const servers = { key: 'mcpServers', format: 'common' } as const;

export const copilotSetup: SetupDescription = {
  files: [
    {
      ...instructions,
      globs: ['{AGENTS,CLAUDE}.md', '.github/copilot-instructions.md', '~/.copilot/copilot-instructions.md'],
      loads: 'always',
    },
    { ...instructions, globs: ['.claude/CLAUDE.md'], loads: 'always', unless: ['CLAUDE.md'] },
    { kind: 'instructions', globs: ['GEMINI.md'], loads: 'always' },
    {
      ...instructions,
      globs: ['[!.]*/**/{AGENTS,CLAUDE,GEMINI}.md', '**/.github/copilot-instructions.md'],
      loads: 'on_demand',
    },
    {
      kind: 'instructions',
      globs: [
        '.github/instructions/**/*.instructions.md',
        '.claude/rules/**/*.md',
        '~/.copilot/instructions/**/*.instructions.md',
      ],
      loads: alwaysUnlessScoped,
    },
    onDemand(
      'skill',
      '.{github,agents,claude}/skills/**/SKILL.md',
      '~/.copilot/skills/**/SKILL.md',
      '~/.agents/skills/**/SKILL.md',
    ),
    onDemand('command', '.claude/commands/*.md'),
    onDemand('subagent', '.{github,claude}/agents/**/*.md', '~/.copilot/agents/**/*.md'),
    { kind: 'hook', globs: ['.github/hooks/*.json'], loads: 'on_demand', runsCommands: true },
  ],
  settings: [
    { globs: ['{.claude,.github/copilot}/settings{,.local}.json'], hooks: true, plugins: true },
    { globs: ['.mcp.json'], servers },
    { globs: ['.github/mcp.json'], servers, unless: ['.mcp.json'] },
  ],
  folders: ['.github/hooks', '.github/copilot', '.claude/hooks'],
  installedPlugins: {
    manifests: ['~/.copilot/installed-plugins/*/*/{,.claude-plugin/}plugin.json'],
    format: 'common',
  },
  personal: [
    ...['copilot-instructions.md', 'instructions', 'skills', 'agents', 'installed-plugins'].map(
      (name) => `.copilot/${name}`,
    ),
    '.agents/skills',
  ],
  nativeOnly: ['subagent', 'mcp'],
};
