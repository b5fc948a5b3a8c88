import { objectOf, textsOf } from '../../../../base/json.js';
import { onDemand, type SetupDescription } from '../../../setup/description.js';

const inBoth = (glob: string) => [`.opencode/${glob}`, `~/.config/opencode/${glob}`];
const fromRoot = (glob: string) => glob.replace(/^\.\//, '');

export const opencodeSetup: SetupDescription = {
  files: [
    { kind: 'instructions', globs: ['AGENTS.md', '~/.config/opencode/AGENTS.md'], loads: 'always' },
    { kind: 'instructions', globs: ['CLAUDE.md'], loads: 'always', unless: ['AGENTS.md'] },
    {
      kind: 'instructions',
      globs: ['CONTEXT.md'],
      loads: 'always',
      unless: ['AGENTS.md', 'CLAUDE.md'],
      isAnywhere: true,
    },
    {
      kind: 'instructions',
      globs: ['~/.claude/CLAUDE.md'],
      loads: 'always',
      unless: ['~/.config/opencode/AGENTS.md'],
    },
    onDemand('instructions', '[!.]*/**/{AGENTS,CLAUDE}.md'),
    onDemand('skill', ...inBoth('skill{,s}/**/SKILL.md'), '.{claude,agents}/skills/**/SKILL.md'),
    onDemand('skill', '~/.claude/skills/**/SKILL.md', '~/.agents/skills/**/SKILL.md'),
    onDemand('subagent', ...inBoth('agent{,s}/**/*.md')),
    { kind: 'hook', globs: ['.opencode/plugin{,s}/*.{js,ts}'], loads: 'always' },
    {
      kind: 'plugin',
      globs: [...inBoth('tool{,s}/*.{js,ts}'), '~/.config/opencode/plugin{,s}/*.{js,ts}'],
      loads: 'always',
    },
  ],
  settings: [
    {
      globs: ['{,.opencode/}opencode.json{,c}'],
      servers: { key: 'mcp', format: 'opencode' },
      files: ({ instructions, skills }) => [
        {
          kind: 'instructions',
          globs: textsOf(instructions).map(fromRoot),
          loads: 'always',
          isAnywhere: true,
        },
        {
          ...onDemand(
            'skill',
            ...textsOf(objectOf(skills).paths).map((path) => `${fromRoot(path)}/**/SKILL.md`),
          ),
          isAnywhere: true,
        },
      ],
    },
  ],
  folders: ['.opencode'],
  personal: [
    ...['AGENTS.md', 'skill', 'skills', 'agent', 'agents', 'plugin', 'plugins', 'tool', 'tools'].map(
      (name) => `.config/opencode/${name}`,
    ),
    '.claude/CLAUDE.md',
    '.claude/skills',
    '.agents/skills',
  ],
  nativeOnly: ['subagent', 'mcp', 'plugin'],
};
