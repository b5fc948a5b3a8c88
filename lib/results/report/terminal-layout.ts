import stringWidth from 'fast-string-width';
import { wrapAnsi } from 'fast-wrap-ansi';
import {
  textOf,
  type ReportDocument,
  type Section,
  type Table,
  type TableCell,
  type Tone,
} from './document.js';
import { printable } from './printable.js';

export interface TextOptions {
  width?: number;
  color?: boolean;
}

export const DEFAULT_WIDTH = 110;
const GAP = '  ';
const STYLES: Record<Tone | 'bold' | 'dim', number> = {
  bold: 1,
  dim: 2,
  bad: 31,
  good: 32,
  open: 33,
  neutral: 36,
};

export function oneLine(text: string): string {
  return printable(text).replace(/\s*[\n\t\u2028\u2029]\s*/g, ' ');
}

export function styled(text: string, style: keyof typeof STYLES | undefined, { color }: TextOptions): string {
  return color && style ? `\u001B[${STYLES[style]}m${text}\u001B[0m` : text;
}

function wrapped(
  text: string,
  bullet: string,
  { width = DEFAULT_WIDTH }: TextOptions,
  indent = bullet.length,
): string[] {
  const lines = wrapAnsi(oneLine(text), width - indent).split('\n');
  return lines.map((line, index) => (index === 0 ? bullet : ' '.repeat(indent)) + line);
}

/** Splits a table's columns into sets that each fit `width`. Every set repeats the first column. */
function fittingColumns(widths: number[], width: number): number[][] {
  const sets = [[0]];

  for (let column = 1; column < widths.length; column++) {
    const current = sets.at(-1) ?? [];
    const needed = [...current, column].reduce(
      (total, index) => total + (widths[index] ?? 0) + GAP.length,
      0,
    );
    if (needed <= width || current.length === 1) current.push(column);
    else sets.push([0, column]);
  }
  return sets;
}

function tableLines({ columns, rows }: Table, options: TextOptions): string[] {
  const header = columns.map(({ title }): TableCell => ({ text: title }));
  const grid = [header, ...rows].map((row) => row.map((cell) => ({ ...cell, text: oneLine(cell.text) })));
  const widths = columns.map((_, column) =>
    grid.reduce((widest, row) => Math.max(widest, stringWidth(row[column]?.text ?? '')), 0),
  );

  const padded = (row: TableCell[], column: number) => {
    const { text = '', tone } = row[column] ?? {};
    const padding = ' '.repeat((widths[column] ?? 0) - stringWidth(text));
    const shown = styled(text, row === grid[0] ? 'dim' : tone, options);
    return columns[column]?.isNumeric ? padding + shown : shown + padding;
  };

  return fittingColumns(widths, options.width ?? DEFAULT_WIDTH).flatMap((set, index) => [
    ...(index > 0 ? [''] : []),
    ...grid.map((row) => (GAP + set.map((column) => padded(row, column)).join(GAP)).trimEnd()),
  ]);
}

/** Wraps only when a width is given. Piped output has none, so each line of the lead is whole there. */
function heading(text: string, style: 'bold' | undefined, options: TextOptions): string[] {
  const lines = options.width === undefined ? [oneLine(text)] : wrapped(text, '', options, GAP.length);
  return lines.map((line) => styled(line, style, options));
}

/** A command is left on one line, so that it can be pasted. */
function noteLines(note: string, options: TextOptions): string[] {
  return note.startsWith('assay ') ? [GAP + oneLine(note)] : wrapped(note, GAP, options);
}

function sectionLines({ title, list = [], table, notes = [] }: Section, options: TextOptions): string[] {
  return [
    '',
    ...heading(title, 'bold', options),
    ...list.flatMap((entry) => wrapped(textOf(entry), '  - ', options)),
    ...(table ? tableLines(table, options) : []),
    ...notes.flatMap((note) => noteLines(note, options)).map((line) => styled(line, 'dim', options)),
  ];
}

export function layOut({ lead, sections }: ReportDocument, options: TextOptions = {}): string {
  const leadLines = lead.flatMap((line, index) => heading(line, index === 0 ? 'bold' : undefined, options));
  const lines = [...leadLines, ...sections.flatMap((section) => sectionLines(section, options))];
  return `${lines.join('\n').trimStart()}\n`;
}
