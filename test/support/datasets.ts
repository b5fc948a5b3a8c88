import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Grade, Judge, Submission } from '../../lib/domain/grading.js';
import type { Item, LoadedItems } from '../../lib/domain/item.js';
import type { Dataset } from '../../lib/sources/datasets/dataset.js';
import { loadDataset, type DatasetOptions } from '../../lib/sources/datasets/load.js';
import { datasetNamed } from '../../lib/sources/datasets/table.js';
import { graderFor } from '../../lib/sources/table.js';
import { scratchFolder } from './scratch.js';

export function load(dataset: string | Dataset, options: Partial<DatasetOptions>): Promise<LoadedItems> {
  const defaults = { mode: 'full' as const, stateDir: scratchFolder(), env: {}, progress: () => undefined };
  return loadDataset(typeof dataset === 'string' ? datasetNamed(dataset) : dataset, {
    ...defaults,
    ...options,
  });
}

function corpusFolder({ subjects }: LoadedItems, id: string): string {
  const subject = subjects[id];
  if (subject?.kind !== 'folder') throw new Error(`There is no corpus "${id}".`);
  return subject.folder;
}

/** The text of a loaded corpus, by path. */
export function corpusText(loaded: LoadedItems, id: string): Record<string, string> {
  const folder = corpusFolder(loaded, id);
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const files = entries.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(files.map((file) => [relative(folder, file), readFileSync(file, 'utf8')]));
}

/** What a dataset's grader asks a judge to assess. */
export function materialOf(prompt: string): Record<string, unknown> {
  return JSON.parse(/^\{\n.*?^\}/ms.exec(prompt)?.[0] ?? '{}') as Record<string, unknown>;
}

/** A verdict in the answer's favour, in the shape of every question that a dataset's grader asks. */
export function approve(prompt: string): object {
  const { evidence, lines, events = {}, points } = materialOf(prompt);
  const eventCount = Object.keys(events as object).length;

  return {
    reason: 'Scripted.',
    explanation: 'Scripted.',
    score: 1,
    label: 'Correct Answer',
    criteria_met: Number(points) > 0,
    supported: ['a statement'],
    unsupported: [],
    missing: [],
    checks: [{ statement: 'a statement', holds: true }],
    rating: 2,
    found: Array.isArray(evidence) ? evidence.map(() => true) : [],
    matches: Array.isArray(lines) ? lines.map((_, index) => (index < eventCount ? index + 1 : null)) : [],
  };
}

export function scriptedJudge(verdictFor: (prompt: string) => unknown, samples = 1): Judge {
  return {
    samples,
    ask: (prompt, schema) => Promise.resolve(schema.safeParse(verdictFor(prompt)).data ?? null),
  };
}

export function gradeAnswer(
  item: Item | undefined,
  answer: string,
  judge: Judge | null,
  rest: Partial<Submission> = {},
): Promise<Grade> {
  if (!item) throw new Error('The dataset lacks the item to grade.');
  return graderFor(item).grade({ item, answer, patch: null, transcript: [], ...rest }, { judge });
}
