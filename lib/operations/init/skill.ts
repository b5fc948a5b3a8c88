import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { packagePath } from '../../base/package-paths.js';
import { DEFINITIONS } from '../../runtime/agents/kinds/table.js';
import { matches } from '../../runtime/setup/tree.js';

const SHARED_PLACE = '.agents/skills/assay/SKILL.md';
const PLACES = [SHARED_PLACE, '.claude/skills/assay/SKILL.md'];

/** The first place from which an agent of this kind loads a skill. */
function placeFor(kind: string): string {
  const rules = DEFINITIONS.get(kind)?.native?.setup.files.filter((rule) => rule.kind === 'skill') ?? [];
  return PLACES.find((place) => rules.some(({ globs }) => matches(place, globs))) ?? SHARED_PLACE;
}

/** Adds the skill with which the user's own agents can drive Assay, where there is none yet. */
export async function addSkill(
  root: string,
  kinds: string[],
): Promise<{ written: string[]; kept: string[] }> {
  const files = [...new Set(kinds.map((kind) => join(root, placeFor(kind))))];
  const written = files.filter((file) => !existsSync(file));

  for (const file of written) await cp(packagePath('config', 'skill', 'SKILL.md'), file);
  return { written, kept: files.filter((file) => !written.includes(file)) };
}
