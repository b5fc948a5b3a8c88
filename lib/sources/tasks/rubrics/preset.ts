import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { suggest } from '../../../base/input-error.js';
import { markdownName, readMarkdownFile } from '../../../base/markdown-file.js';
import { packagePath } from '../../../base/package-paths.js';
import { errorAt, strictObject, validate } from '../../../base/validate.js';
import { identityFields, weightSchema } from './front-matter.js';
import { readRubric } from './rubric.js';
import { levelSchema, millionthsOf } from './score.js';

const PROJECT_FOLDERS = ['assay/rubrics', '.codex/rubrics', '.claude/rubrics'];
const NOT_RUBRICS = ['schema', 'README', 'RUBRICS_INDEX'];

/** A preset with its rubrics, as a plan keeps it. */
export const presetSchema = z.object({
  name: z.string(),
  rubrics: z.array(
    z.object({ name: z.string(), weight: z.number(), hardFailAt: levelSchema, text: z.string() }),
  ),
});
export type Preset = z.infer<typeof presetSchema>;

/** The files of rubrics and presets, by name. */
export interface RubricLibrary {
  rubrics: Map<string, string>;
  presets: Map<string, string>;
}

/** A name in an earlier folder hides the same name in a later one. */
function filesByName(folders: readonly string[]): Map<string, string> {
  const files = new Map<string, string>();

  for (const folder of folders.filter(existsSync)) {
    for (const file of readdirSync(folder).sort()) {
      const name = markdownName(file);
      const isWanted = name !== undefined && !file.startsWith('.') && !NOT_RUBRICS.includes(name);
      if (isWanted && !files.has(name)) files.set(name, join(folder, file));
    }
  }
  return files;
}

export function rubricLibrary(folders: readonly string[]): RubricLibrary {
  return {
    rubrics: filesByName(folders),
    presets: filesByName(folders.map((folder) => join(folder, 'composition-presets'))),
  };
}

/** The project's own rubrics, then MeowKit's, then the shipped ones. */
export function projectRubrics(root: string): RubricLibrary {
  return rubricLibrary([
    ...PROJECT_FOLDERS.map((folder) => join(root, folder)),
    packagePath('config', 'rubrics'),
  ]);
}

export async function readPreset(path: string, library: RubricLibrary): Promise<Preset> {
  const { frontMatter } = await readMarkdownFile(path);
  const { name, rubrics: entries } = validate(
    frontMatter,
    strictObject({
      ...identityFields(path),
      description: z.string(),
      rubrics: z.array(strictObject({ name: z.string(), weight: weightSchema })),
    }),
  );

  const total = millionthsOf(entries.map(({ weight }) => weight)) / 1e6;
  if (total < 0.99 || total > 1.01) {
    throw errorAt(frontMatter, ['rubrics'], `the weights sum to ${total}. Make them sum to 1, within 0.01.`);
  }

  const rubrics: Preset['rubrics'] = [];
  for (const [index, entry] of entries.entries()) {
    const refuse = (message: string) => errorAt(frontMatter, ['rubrics', index, 'name'], message);
    if (rubrics.some((earlier) => earlier.name === entry.name)) {
      throw refuse(`"${entry.name}" is listed twice. Remove one.`);
    }

    const file = library.rubrics.get(entry.name);
    if (!file) {
      throw refuse(
        `unknown rubric "${entry.name}".\n${suggest(entry.name, [...library.rubrics.keys()], 'rubrics')}`,
      );
    }
    rubrics.push({ ...(await readRubric(file)), weight: entry.weight });
  }
  return { name, rubrics };
}
