import { parse } from 'csv-parse/sync';
import * as z from 'zod';
import { CODE_FENCE_FAULT, isCodeFence, type Document } from '../../base/document.js';
import { InputError, listOf, messageOf, type Place } from '../../base/input-error.js';
import { likelyTypoOf } from '../../base/misspelling.js';
import { withPlainQuoting } from './cell-quoting.js';

/** The headings that each column may have. */
const COLUMNS = {
  question: ['question', 'questions', 'prompt', 'query'],
  answer: ['answer', 'answers', 'expected', 'expected answer', 'expected answers', 'truth', 'ground truth'],
  id: ['id'],
  cls: ['class', 'cls', 'type', 'category'],
  grader: ['grader'],
  evidence: ['evidence'],
  review: ['if unsure'],
};
type Column = keyof typeof COLUMNS;
type Cells = Partial<Record<Column, string>>;

const DELIMITERS = [',', ';', '\t'];
/** Excel may begin a file with a line that names the delimiter. */
const DELIMITER_LINE = /^sep=(.)\n/i;

interface Line {
  cells: string[];
  line: number;
}

function headingName(heading: string): string {
  return heading
    .trim()
    .toLowerCase()
    .replace(/(?<=.)[\s_-]+/g, ' ');
}

function knownColumn(heading: string): Column | undefined {
  const name = headingName(heading);
  return (Object.keys(COLUMNS) as Column[]).find((column) => COLUMNS[column].includes(name));
}

/** The line of headings decides, since a title may stand above it. */
function delimiterOf(text: string): string {
  const count = (line: string, delimiter: string) =>
    line.split(delimiter).filter((cell) => knownColumn(cell.replace(/["\u201C-\u201E]/g, ''))).length;
  const lineWith = (known: number) =>
    text.split('\n').find((line) => DELIMITERS.some((delimiter) => count(line, delimiter) >= known));
  const headings = lineWith(2) ?? lineWith(1) ?? '';

  return (
    DELIMITER_LINE.exec(text)?.[1] ??
    DELIMITERS.reduce((a, b) => (count(headings, b) > count(headings, a) ? b : a))
  );
}

function readLines(text: string, file: string): Line[] {
  const lines: Line[] = [];
  const delimiter = delimiterOf(text);

  try {
    parse(withPlainQuoting(text.replace(DELIMITER_LINE, '\n'), delimiter), {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      on_record(record: string[], { lines: lastLine }) {
        const line = lastLine - record.join('').split('\n').length + 1;
        lines.push({ cells: record.map((cell) => cell.trim()), line });
        return null;
      },
    });
  } catch (error) {
    const line = z.object({ lines: z.number() }).safeParse(error).data?.lines;
    throw new InputError(`this is not valid CSV. ${messageOf(error)}. Check its quotes.`, { file, line });
  }
  return lines.filter(({ cells }) => cells.some((cell) => cell !== ''));
}

/** Undefined for a column of the author's own, such as notes. */
function columnOf(heading: string, place: Place): Column | undefined {
  const column = knownColumn(heading);
  if (column || heading.startsWith('_')) return column;

  const meant = likelyTypoOf(headingName(heading), Object.values(COLUMNS).flat());
  if (meant === undefined) return undefined;
  throw new InputError(
    `unknown column "${heading}".\nDid you mean "${meant}"? A heading that begins with "_" is ignored.`,
    place,
  );
}

function readHeadings(headings: string[], place: Place): (Column | undefined)[] {
  const columns = headings.map((heading) => columnOf(heading, place));

  for (const needed of ['question', 'answer'] as const) {
    if (columns.includes(needed)) continue;
    throw new InputError(
      `there is no "${needed}" column. Begin with a row of headings that has "question" and "answer" in it.`,
      place,
    );
  }

  const repeated = columns.find((column, index) => column && columns.indexOf(column) < index);
  if (!repeated) return columns;

  const names = headings.filter((_, index) => columns[index] === repeated).map((name) => `"${name}"`);
  throw new InputError(`the columns ${listOf(names)} mean the same. Begin one heading with "_".`, place);
}

function entriesOf(cell: string): string[] {
  return cell
    .split(/[;\n]/)
    .map((entry) => entry.trim())
    .filter((entry) => entry !== '');
}

function graderOf({ grader: type = 'value', answer = '' }: Cells): object {
  switch (type) {
    case 'checklist':
      return { checklist: [{ id: 'fact', desc: answer, match: { type: 'symbol', value: answer } }] };
    case 'llm':
      return { type, rubric: `The right answer is: ${answer}` };
    case 'chain':
      return { type, gt: entriesOf(answer.replace(/->|\u2192/g, ';')) };
    case 'list':
      return { type, gt: entriesOf(/[;\n]/.test(answer) ? answer : answer.replaceAll(',', ';')) };
    case 'set':
    case 'contains':
      return { type, gt: entriesOf(answer) };
    default:
      return { type, gt: answer };
  }
}

function questionOf(cells: Cells, number: number, place: Place): object {
  const needsAnswer = cells.grader !== 'abstain';
  if (!cells.question) throw new InputError('this row has no question. Add one, or delete the row.', place);
  if (!cells.answer && needsAnswer) {
    throw new InputError('this row has no expected answer. Add one, or delete the row.', place);
  }

  return {
    id: cells.id ?? `Q${number}`,
    cls: cells.cls ?? 'general',
    prompt: cells.question,
    grader: { ...graderOf(cells), ...(cells.review && { review: cells.review.toLowerCase() }) },
    provenance: { evidence: entriesOf(cells.evidence ?? '') },
  };
}

/** Refuses a sheet that was pasted inside a code fence. Only lines of one cell count, since a question may begin with one. */
function refuseCodeFence(lines: Line[], file: string): void {
  const [opening, closing] = lines.filter(({ cells }) => cells.length === 1 && cells.every(isCodeFence));
  if (opening && closing) throw new InputError(CODE_FENCE_FAULT, { file, line: opening.line });
}

/** Reads questions and expected answers, as a spreadsheet saves them, into a list of questions. */
export function parseSpreadsheet(text: string, file: string): Document {
  const lines = readLines(text, file);
  refuseCodeFence(lines, file);

  const titleRows = lines.findIndex(({ cells }) => cells.filter(knownColumn).length > 1);
  const [headings, ...rows] = lines.slice(Math.max(0, titleRows));
  const columns = readHeadings(headings?.cells ?? [], { file, line: headings?.line });

  const value = rows.map(({ cells, line }, index) => {
    const place = { file, line };
    if (cells.slice(columns.length).some((cell) => cell !== '')) {
      throw new InputError(
        'this row has more cells than there are headings. Put text with commas in quotes.',
        place,
      );
    }

    const named: Cells = {};
    columns.forEach((column, position) => {
      if (column && cells[position]) named[column] = cells[position];
    });
    named.grader =
      named.grader?.toLowerCase() ?? (named.cls?.toLowerCase() === 'abstain' ? 'abstain' : undefined);
    return questionOf(named, index + 1, place);
  });

  return { file, value, lineOf: ([index]) => rows[Number(index)]?.line };
}
