import { posix } from 'node:path';
import { factsFor, fileByFile, roundRobin, type Draft, type QuestionType } from '../draft.js';
import type { Structure } from '../structure.js';

const FEWEST_MEMBERS = 2;
const MOST_MEMBERS = 12;

const isListable = (members: unknown[]) => members.length >= FEWEST_MEMBERS && members.length <= MOST_MEMBERS;

/** Files with the same extension in the same folder have the same category. */
const categoryOf = (path: string) => `${posix.dirname(path)}/*${posix.extname(path)}`;

function* folderDrafts({ sources, tree }: Structure): Generator<Draft> {
  const categories = new Map<string, string[]>(sources.map((path) => [categoryOf(path), []]));
  for (const path of tree.paths) categories.get(categoryOf(path))?.push(path);

  for (const members of [...categories.values()].filter(isListable)) {
    const [first = ''] = members;
    const folder = first.includes('/') ? `the folder ${posix.dirname(first)}` : "the repository's top folder";
    const names = members.map((path) => posix.basename(path));

    yield {
      prompt: `Which files with the extension ${posix.extname(first).slice(1)} lie directly in ${folder}? Reply with only their names.`,
      grader: { type: 'set', gt: names },
      evidence: members,
      answer: names.join(', '),
    };
  }
}

function headingDrafts(structure: Structure, path: string): Draft[] {
  const headings = structure.outline(path).headings.filter(({ depth }) => depth === 2);
  // Numbering and emoji before a title are not part of a right answer.
  const titles = [...new Set(headings.map(({ text }) => text.replace(/^[^\p{L}]+/u, '')))];
  if (!isListable(titles) || titles.includes('')) return [];

  return [
    {
      prompt: `Which second-level headings does ${path} have? Reply with only the headings.`,
      checklist: factsFor(titles, (title) => ({ type: 'any-of', value: [title] })),
      evidence: [`${path}:${headings[0]?.line ?? 1}`],
      answer: titles.join('; '),
    },
  ];
}

export const aggregate: QuestionType = {
  cls: 'T4',
  name: 'aggregate',
  needs: `folder or document with ${FEWEST_MEMBERS} to ${MOST_MEMBERS} source files or sections`,
  drafts: (structure) =>
    roundRobin([
      folderDrafts(structure),
      fileByFile(structure.documents, (path) => headingDrafts(structure, path)),
    ]),
};
