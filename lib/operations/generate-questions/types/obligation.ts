import { fileTokens } from '../../../sources/matching/paths.js';
import { factsFor, fileByFile, type Draft, type QuestionType } from '../draft.js';
import { inlineText, type MarkdownTable } from '../markdown.js';
import type { Structure } from '../structure.js';

const OBLIGATION = /\b(read|update|must|chang|when|requir|before|after|owner)/i;
const TABLE_RULE = /\|\s*:?-+:?\s*(\||$)/m;
const MOST_SUBJECT_WORDS = 10;
const MOST_LITERAL_WORDS = 3;
const MOST_ANSWER_WORDS = 15;

const wordCount = (text: string) => text.split(/\s+/).length;

/** Paths and short phrases are looked for as written. A longer phrase has many wordings, so it gets token F1. */
function keyFor(answer: string): Pick<Draft, 'checklist' | 'grader'> | undefined {
  const paths = fileTokens(answer);
  if (paths.length > 0) return { checklist: factsFor(paths, (value) => ({ type: 'path', value })) };

  if (!/\p{L}{3}|\d{2}/u.test(answer) || /^(yes|none|true|false)$/i.test(answer)) return undefined;
  if (wordCount(answer) > MOST_ANSWER_WORDS) return undefined;
  if (wordCount(answer) > MOST_LITERAL_WORDS) return { grader: { type: 'token-f1', gt: answer } };
  return { checklist: factsFor([answer], (value) => ({ type: 'any-of', value: [value] })) };
}

function* draftsOfTable({ heading, columns, rows }: MarkdownTable, path: string): Generator<Draft> {
  const table = heading ? `the table under "${heading}"` : `the table in ${path}`;

  for (const [index, column] of [...columns.entries()].slice(1)) {
    for (const { cells, line } of rows) {
      const subject = inlineText(cells[0] ?? '');
      const answer = inlineText(cells[index] ?? '');
      const key = keyFor(answer);
      if (!key || column === '' || subject === '' || wordCount(subject) > MOST_SUBJECT_WORDS) continue;

      yield {
        prompt: `According to ${table} in the project's documents, what is the "${column}" entry for "${subject}"? Reply with only the entry.`,
        ...key,
        evidence: [`${path}:${line}`],
        answer,
      };
    }
  }
}

function* drafts(structure: Structure): Generator<Draft> {
  const documents = structure.documents.filter((path) => TABLE_RULE.test(structure.tree.text(path)));
  const draftsWhere = (isWanted: (table: MarkdownTable) => boolean) =>
    fileByFile(documents, (path) =>
      structure
        .outline(path)
        .tables.filter(isWanted)
        .flatMap((table) => [...draftsOfTable(table, path)]),
    );
  const isObligation = ({ columns }: MarkdownTable) => columns.some((column) => OBLIGATION.test(column));
  const all = [...draftsWhere(isObligation), ...draftsWhere((table) => !isObligation(table))];

  // Drop a prompt that several rows give with different answers, since it would have no single right answer.
  const answers = new Map<string, Set<string>>();
  for (const { prompt, answer } of all) answers.set(prompt, (answers.get(prompt) ?? new Set()).add(answer));
  yield* all.filter(({ prompt }) => answers.get(prompt)?.size === 1);
}

/** Tables about what to read or update come first; any other table's rows follow. */
export const obligation: QuestionType = {
  cls: 'T2',
  name: 'obligation',
  needs: 'Markdown table',
  drafts,
};
