import { groupBy, roundRobin } from '../../../base/lists.js';
import { fileTokens } from '../../../sources/matching/paths.js';
import { fileByFile, keyWith, type Draft, type DraftKey, type QuestionType } from '../draft.js';
import { lettersOf } from '../giveaways.js';
import { inlineText, type MarkdownTable } from '../markdown.js';
import type { Structure } from '../structure.js';

const OBLIGATION = /\b(read|update|must|chang|when|requir|before|after|owner)/i;
const TABLE_RULE = /\|\s*:?-+:?\s*(\||$)/m;
/** A cell that reads otherwise when it is rendered: an image, HTML, an entity, an escape or a reference link. */
const MARKUP = /!\[|<\/?[a-z]|&#?\w+;|\\|\]\[|\{\w+\}`/i;
const GUESSABLE = /^(yes|none|true|false|null|n\/a)$/i;
const MOST_SUBJECT_WORDS = 10;
const MOST_VALUE_WORDS = 3;
const MOST_ANSWER_WORDS = 15;

const wordCount = (text: string) => text.split(/\s+/).length;

function isAskable(answer: string): boolean {
  const saysSomething = /\p{L}{3}|\d{2}/u.test(answer) || fileTokens(answer).length > 0;
  return saysSomething && !GUESSABLE.test(answer) && wordCount(answer) <= MOST_ANSWER_WORDS;
}

function keyFor(answer: string, others: string[]): DraftKey {
  const paths = fileTokens(answer);
  const isOnlyPaths = answer.split(/(?:[\s,;]|\band\b)+/).every((word) => paths.includes(word));
  if (isOnlyPaths && paths.length > 1) return keyWith('list', paths);

  if (/^-?\d+(\.\d+)?$/.test(answer)) return keyWith('number', [answer]);
  return keyWith(wordCount(answer) > MOST_VALUE_WORDS ? 'text' : 'value', [answer], others);
}

/** Gives a test of whether a table's row is the only one in the repository that a prompt about it could mean. */
function onlyRowTest(tables: MarkdownTable[]) {
  const cells = tables.flatMap((table) =>
    table.rows.flatMap((row) =>
      row.cells.map((cell, index) => ({ table, index, text: lettersOf(inlineText(cell)) })),
    ),
  );
  const byText = groupBy(cells, ({ text }) => text);

  return (own: MarkdownTable, subject: string, column: string): boolean => {
    const isAlike = ({ heading, columns }: MarkdownTable) =>
      heading === own.heading || columns.map(lettersOf).includes(lettersOf(column));
    const places = (byText.get(lettersOf(subject)) ?? []).filter(
      ({ table, index }) => table === own || (index === 0 && isAlike(table)),
    );
    return places.length === 1;
  };
}

function* draftsOfTable(
  table: MarkdownTable,
  path: string,
  isOnlyRow: ReturnType<typeof onlyRowTest>,
): Generator<Draft> {
  const { heading, columns, rows } = table;
  const place = heading ? `the table under "${heading}"` : 'a table';

  for (const [index, column] of [...columns.entries()].slice(1)) {
    if (column === '' || columns.filter((other) => other === column).length > 1) continue;
    const entries = rows.map(({ cells }) => inlineText(cells[index] ?? ''));

    for (const [position, { cells, line }] of rows.entries()) {
      const [subject, answer] = [inlineText(cells[0] ?? ''), entries[position] ?? ''];
      // A row with no first cell continues the one above it. An entry that rows share is right for the wrong row too.
      const isContinued = rows[position + 1]?.cells[0] === '';
      const isShared = entries.indexOf(answer) !== entries.lastIndexOf(answer);
      const hasMarkup = MARKUP.test(`${cells[0] ?? ''} ${cells[index] ?? ''}`);
      if (isContinued || isShared || hasMarkup || !isAskable(answer)) continue;

      const isQuotable = lettersOf(subject) !== '' && wordCount(subject) <= MOST_SUBJECT_WORDS;
      if (!isQuotable || !isOnlyRow(table, subject, column)) continue;

      yield {
        prompt: `In ${place} in the project's documents, what is the "${column}" entry for "${subject}"? Reply with only the entry, word for word.`,
        key: keyFor(answer, entries.filter(isAskable)),
        evidence: [`${path}:${line}`],
        subjects: [heading ?? '', column, subject],
      };
    }
  }
}

function* drafts(structure: Structure): Generator<Draft> {
  const tablesIn = (path: string) =>
    TABLE_RULE.test(structure.tree.text(path)) ? structure.outline(path).tables : [];
  const isOnlyRow = onlyRowTest(structure.everyDocument.flatMap(tablesIn));
  const isObligation = ({ columns }: MarkdownTable) => columns.some((column) => OBLIGATION.test(column));

  for (const isWanted of [isObligation, (table: MarkdownTable) => !isObligation(table)]) {
    yield* fileByFile(structure.documents, (path) =>
      roundRobin(
        tablesIn(path)
          .filter(isWanted)
          .map((table) => draftsOfTable(table, path, isOnlyRow)),
      ),
    );
  }
}

/** Tables about what to read or update come first; any other table's rows follow. */
export const obligation: QuestionType = {
  cls: 'T2',
  name: 'obligation',
  needs: 'Markdown table',
  drafts,
};
