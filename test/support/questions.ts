import { mkdirSync } from 'node:fs';
import type { Grade, GradingContext } from '../../lib/domain/grading.js';
import type { Item, LoadedItems } from '../../lib/domain/item.js';
import { fileTree, type FileTree } from '../../lib/operations/verify/file-tree.js';
import { itemOf } from '../../lib/sources/questions/items.js';
import { loadSet } from '../../lib/sources/questions/load.js';
import { setSchemas, type Question } from '../../lib/sources/questions/set-schema.js';
import { graderFor } from '../../lib/sources/table.js';
import { openProject } from '../../lib/storage/project/project.js';
import { scratchFolder, type Files } from './scratch.js';

const { questionsSchema } = setSchemas();

/** Keeps property tests repeatable. */
export const SEEDED = { seed: 1729, numRuns: 200 };

export function fact(id: string, type: string, value: unknown, rest: object = {}): object {
  return { id, match: { type, value }, ...rest };
}

/** A checked question, with any field that `fields` leaves out filled in. */
export function question(fields: object): Question {
  const [parsed] = questionsSchema.parse([{ id: 'Q1', cls: 'lookup', prompt: 'Where is it?', ...fields }]);
  if (!parsed) throw new Error('The schema dropped the question.');
  return parsed;
}

export function gradeItem(item: Item, answer: string, context: Partial<GradingContext> = {}): Promise<Grade> {
  return graderFor(item).grade({ item, answer, patch: null, transcript: [] }, { judge: null, ...context });
}

export function grade(fields: object, answer: string, context?: Partial<GradingContext>): Promise<Grade> {
  return gradeItem(itemOf(question(fields)), answer, context);
}

/** Loads a set from a new project that has these files in its folder of sets. */
export async function loadFrom(sets: Files, name?: string): Promise<LoadedItems> {
  const files = Object.entries(sets).map(([file, content]) => [`assay/questions/${file}`, content] as const);
  const repo = scratchFolder(Object.fromEntries(files));
  mkdirSync(`${repo}/.assay`);

  return loadSet(await openProject({ repo }), name);
}

export function treeOf(files: Record<string, string>): FileTree {
  return fileTree(scratchFolder(files), Object.keys(files));
}
