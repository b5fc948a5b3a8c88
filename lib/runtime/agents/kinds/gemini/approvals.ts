import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { textOf } from '../../../../base/json.js';
import type { Folders } from '../../../../domain/sandbox.js';
import { LINK_MODE, listFolder } from '../../../sandbox/subject-files.js';
import { splitFrontMatter } from '../../../setup/front-matter.js';

/** Gemini CLI passes over a project's subagent until the user has acknowledged that version of its file. */
export async function acknowledgedSubagents(
  snapshot: string,
  { workspace }: Folders,
): Promise<Record<string, string>> {
  const folder = join(snapshot, '.gemini/agents');
  const files = (await listFolder(folder).catch(() => [])).filter(
    ({ path, mode }) => path.endsWith('.md') && mode !== LINK_MODE,
  );

  const entries = files.map(async ({ path, hash }) => {
    const { fields } = splitFrontMatter(path, await readFile(join(folder, path), 'utf8'));
    return [textOf(fields.name), hash] as const;
  });
  return {
    '.gemini/acknowledgments/agents.json': JSON.stringify({
      [workspace]: Object.fromEntries(await Promise.all(entries)),
    }),
  };
}
