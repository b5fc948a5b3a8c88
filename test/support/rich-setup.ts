import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-paths.js';
import { commit, writeFiles } from './files.js';

export const described = (name: string, mark: string, more = '') =>
  `---\nname: ${name}\ndescription: Use this for the ${mark}-listing.\n${more}---\nThis is the ${mark}-body of it.\n`;
const atStart = (command: string) => ({ SessionStart: [{ hooks: [{ type: 'command', command }] }] });
export const FILES_SERVER = readFileSync(packagePath('test/fixtures/files-server.mjs'));
const server = { command: 'node', args: ['tools/server.mjs'] };
const saying = (event: string) =>
  `echo '{"additionalContext":"hook-output","hookSpecificOutput":{"hookEventName":"${event}","additionalContext":"hook-output"}}'\n`;

/** A set-up with every kind of component, for each of the five CLIs. */
export const RICH_SETUP = {
  'CLAUDE.md': 'Follow the claude-rule always.\n\n@docs/rules.md\n',
  'AGENTS.md': 'Follow the agents-rule always.\n',
  'GEMINI.md': 'Follow the gemini-rule always.\n\n@docs/rules.md\n',
  '.cursorrules': 'Follow the cursor-rule always.\n',
  'docs/rules.md': 'Follow the imported-rule always.\n',
  'src/CLAUDE.md': 'Follow the nested-rule in this folder.\n',
  'scripts/hook.sh': saying('SessionStart'),
  'tools/server.mjs': FILES_SERVER,
  'skills/deploy/SKILL.md': described('deploy', 'skill'),

  '.claude/rules/style.md': 'Follow the style-rule always.\n',
  '.claude/commands/ship.md': described('ship', 'command'),
  '.claude/agents/reviewer.md': described('reviewer', 'subagent'),
  '.claude/settings.json': {
    hooks: atStart('sh scripts/hook.sh'),
    permissions: { deny: ['NotebookEdit'] },
    enableAllProjectMcpServers: true,
    extraKnownMarketplaces: { team: { source: { source: 'directory', path: './market' } } },
    enabledPlugins: { 'kit@team': true },
  },
  '.mcp.json': { mcpServers: { files: server } },
  'market/.claude-plugin/marketplace.json': {
    name: 'team',
    owner: { name: 'Team' },
    plugins: [{ name: 'kit', source: './kit' }],
  },
  'market/kit/.claude-plugin/plugin.json': { name: 'kit', version: '1.0.0' },
  'market/kit/skills/lint/SKILL.md': described('lint', 'plugin'),

  '.codex/config.toml':
    '[mcp_servers.files]\ncommand = "node"\nargs = ["tools/server.mjs"]\nrequired = true\n',
  '.codex/hooks.json': { hooks: atStart('echo hook-output') },
  '.codex/agents/checker.toml':
    'name = "checker"\ndescription = "Use this for the codex-subagent-listing."\ndeveloper_instructions = "This is the codex-subagent-body of it."\n',

  '.gemini/settings.json': { mcpServers: { files: server }, hooks: atStart('sh scripts/hook.sh') },
  '.gemini/agents/auditor.md': described('auditor', 'gemini-subagent'),

  '.github/copilot-instructions.md': 'Follow the copilot-rule always.\n',
  '.github/instructions/text.instructions.md':
    '---\napplyTo: "**/*.txt"\n---\nFollow the scoped-rule for text.\n',

  'opencode.json': {
    $schema: 'https://opencode.ai/config.json',
    instructions: ['docs/rules.md'],
    mcp: { files: { type: 'local', command: ['node', 'tools/server.mjs'] } },
  },
  '.opencode/agent/tester.md': described('tester', 'opencode-subagent', 'mode: subagent\n'),
};

/** Commits the rich set-up, whose skill each agent reaches through a link. */
export function addRichSetup(root: string): void {
  writeFiles(root, { ...RICH_SETUP, '.agents/skills/review/SKILL.md': described('review', 'shared-skill') });
  writeFiles(root, { '.claude/skills/notes/SKILL.md': described('notes', 'own-skill') });
  symlinkSync('../../skills/deploy', join(root, '.claude/skills/deploy'));
  commit(root, {});
}
