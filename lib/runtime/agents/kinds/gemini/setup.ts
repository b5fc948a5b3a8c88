import { objectOf, textsOf } from '../../../../base/json.js';
import { onDemand, type FileRule, type SetupDescription } from '../../../setup/description.js';

function instructionRules(names: string[]): FileRule[] {
  const rule = { kind: 'instructions', imports: true, isAnywhere: true } as const;
  return [
    { ...rule, globs: names, loads: 'always' },
    { ...rule, globs: names.map((name) => `[!.]*/**/${name}`), loads: 'on_demand' },
  ];
}

export const geminiSetup: SetupDescription = {
  files: [
    ...instructionRules(['GEMINI.md']),
    { kind: 'instructions', globs: ['~/.gemini/GEMINI.md'], loads: 'always', imports: true },
    onDemand(
      'skill',
      '.{gemini,agents}/skills/{,*/}SKILL.md',
      '~/.gemini/skills/*/SKILL.md',
      '~/.agents/skills/*/SKILL.md',
    ),
    onDemand('subagent', '.gemini/agents/*.md', '~/.gemini/agents/*.md'),
    { kind: 'settings', globs: ['.geminiignore'], loads: 'always', isAnywhere: true },
  ],
  settings: [
    {
      globs: ['.gemini/settings.json'],
      hooks: true,
      servers: { key: 'mcpServers', format: 'gemini' },
      serversOff: ({ mcp }) => textsOf(objectOf(mcp).excluded),
      files: ({ context, contextFileName }) =>
        instructionRules(textsOf([objectOf(context).fileName ?? contextFileName].flat())),
    },
  ],
  folders: ['.gemini'],
  installedPlugins: { manifests: ['~/.gemini/extensions/*/gemini-extension.json'], format: 'gemini' },
  personal: ['.gemini/GEMINI.md', '.gemini/skills', '.gemini/agents', '.gemini/extensions', '.agents/skills'],
  nativeOnly: ['subagent', 'mcp', 'plugin'],
};
