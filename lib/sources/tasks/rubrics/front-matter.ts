import { basename } from 'node:path';
import * as z from 'zod';
import { markdownName } from '../../../base/markdown-file.js';

const PROJECT_TYPES = ['frontend', 'backend', 'fullstack', 'cli', 'library', 'data-pipeline'] as const;
const WEIGHT_RANGE = 'give a number from 0 to 1.';

export const weightSchema = z.number().min(0, WEIGHT_RANGE).max(1, WEIGHT_RANGE);

/** The fields that rubrics and presets share. */
export function identityFields(path: string) {
  const name = markdownName(path) ?? basename(path);

  return {
    name: z.string().refine((given) => given === name, `this must be the file's name, "${name}".`),
    version: z.union([z.string().min(1), z.number()], { error: 'give a version, such as 1.0.0.' }),
    applies_to: z.array(z.enum(PROJECT_TYPES)).min(1, 'name at least one type of project.'),
  };
}
