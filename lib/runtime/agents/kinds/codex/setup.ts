import { posix } from 'node:path';
import { textsOf } from '../../../../base/json.js';
import { onDemand, type SetupDescription } from '../../../setup/description.js';

export const codexSetup: SetupDescription = {
  files: [
    {
      kind: 'instructions',
      globs: ['AGENTS.override.md', '~/.codex/AGENTS{,.override}.md'],
      loads: 'always',
    },
    { kind: 'instructions', globs: ['AGENTS.md'], loads: 'always', unless: ['AGENTS.override.md'] },
    // Its system prompt tells the model to look for these.
    onDemand('instructions', '*/**/AGENTS{,.override}.md'),
    onDemand(
      'skill',
      '.{agents,codex}/skills/**/SKILL.md',
      '~/.agents/skills/**/SKILL.md',
      '~/.codex/skills/[!.]*/**/SKILL.md',
    ),
    onDemand('subagent', '.codex/agents/**/*.toml', '~/.codex/agents/**/*.toml'),
  ],
  settings: [
    {
      globs: ['.codex/config.toml'],
      hooks: true,
      servers: { key: 'mcp_servers', format: 'codex' },
      files: (settings) => [
        {
          kind: 'instructions',
          globs: textsOf([settings.model_instructions_file]).map((path) => posix.join('.codex', path)),
          loads: 'always',
          isAnywhere: true,
        },
        {
          kind: 'instructions',
          globs: textsOf(settings.project_doc_fallback_filenames),
          loads: 'always',
          unless: ['AGENTS.md', 'AGENTS.override.md'],
          isAnywhere: true,
        },
      ],
    },
    { globs: ['.codex/hooks.json'], hooks: true },
  ],
  folders: ['.codex', '.agents'],
  personal: [
    '.codex/AGENTS.md',
    '.codex/AGENTS.override.md',
    '.codex/skills',
    '.codex/agents',
    '.agents/skills',
  ],
  nativeOnly: ['subagent', 'mcp'],
};
