import type { Descriptions, SetupDescription } from '../setup/description.js';
import { DEFINITIONS } from './kinds/table.js';

/** Stands for each agent that has no description of its own. Any component may matter to such an agent. */
export const ANY_AGENT = 'any';

const anyAgent: SetupDescription = {
  files: [{ kind: 'instructions', globs: ['AGENTS.md', 'CLAUDE.md'], loads: 'always' }],
  settings: [{ globs: ['.mcp.json'], servers: { key: 'mcpServers', format: 'common' } }],
  folders: [],
  personal: [],
  nativeOnly: ['mcp'],
};

export const DESCRIPTIONS: Descriptions = {
  ...Object.fromEntries(
    [...DEFINITIONS].flatMap(([kind, { native }]) => (native ? [[kind, native.setup]] : [])),
  ),
  [ANY_AGENT]: anyAgent,
};

/** The key of an agent's description. */
export function describedAs(kind: string): string {
  return Object.hasOwn(DESCRIPTIONS, kind) ? kind : ANY_AGENT;
}

/** The folder of the home, such as `.claude/skills`, whose skills a native agent loads. */
export function homeSkillsOf(kind: string): string | undefined {
  const globs = DESCRIPTIONS[describedAs(kind)]?.files.flatMap((rule) =>
    rule.kind === 'skill' ? rule.globs : [],
  );
  return globs?.map((glob) => /^~\/(.*?\/skills)\//.exec(glob)?.[1]).find(Boolean);
}
