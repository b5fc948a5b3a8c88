import { lexer, type MarkedToken } from 'marked';

export interface Heading {
  depth: number;
  text: string;
  line: number;
}

export interface MarkdownTable {
  /** The nearest heading above it. */
  heading: string | undefined;
  columns: string[];
  /** Cells as they are written, with their Markdown. */
  rows: { cells: string[]; line: number }[];
}

export interface Outline {
  headings: Heading[];
  tables: MarkdownTable[];
}

/** The plain text of inline Markdown, without link targets, `<br>`, asterisks or backticks. */
export function inlineText(markdown: string): string {
  return markdown
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/<br\s*\/?>/gi, ' ')
    .replace(/[*`]/g, '')
    .trim();
}

/** A document's headings and tables. Text inside code blocks is ignored. */
export function parseMarkdown(text: string): Outline {
  const outline: Outline = { headings: [], tables: [] };
  let line = 1;

  for (const token of lexer(text.replace(/^---\n[^]*?\n---\n/, blankLines)) as MarkedToken[]) {
    if (token.type === 'heading') {
      outline.headings.push({ depth: token.depth, text: inlineText(token.text), line });
    }
    if (token.type === 'table') {
      const firstRow = line + 2;
      outline.tables.push({
        heading: outline.headings.at(-1)?.text,
        columns: token.header.map((cell) => inlineText(cell.text)),
        rows: token.rows.map((row, index) => ({
          cells: row.map((cell) => cell.text),
          line: firstRow + index,
        })),
      });
    }
    line += token.raw.split('\n').length - 1;
  }
  return outline;
}

/** Blanks out front matter, which would parse as a heading. The line breaks stay, so that line numbers are right. */
function blankLines(text: string): string {
  return text.replace(/[^\n]/g, '');
}
