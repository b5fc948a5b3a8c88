const STARTS_BLOCK = /^\s*([-*+]\s|\d+[.)]\s|#{1,6}\s|```|\||$)/;
const LIST_MARKER = /^([-*+]|\d+[.)]) /;

/** The paragraph or list item that begins at a line of Markdown. Undefined for an empty line. */
export function ruleAt(markdown: string, line: number): string | undefined {
  const [first = '', ...rest] = markdown.split(/\r?\n/).slice(line - 1);
  if (first.trim() === '') return undefined;

  const end = rest.findIndex((next) => STARTS_BLOCK.test(next));
  const lines = [first, ...(end < 0 ? rest : rest.slice(0, end))];
  return plainRule(lines.join(' ')).replace(LIST_MARKER, '');
}

/** A text whose line breaks and indents do not matter. */
export const plainRule = (text: string) => text.replace(/\s+/g, ' ').trim();
