/** Answers to prompts that end "Reply with only the value", or the path or the entry. Quoted lines would fail those. */
import type { Line } from './evidence.js';
import type { ParsedQuestion } from './question.js';

const LITERAL = String.raw`-?\d[\d_.]*|'[^']*'|"[^"]*"`;

/** The line that defines the last name that the question sets in backticks. */
export function definitionIn(lines: Line[], { codeNames }: ParsedQuestion): Line | undefined {
  const name = codeNames.at(-1);
  if (name === undefined) return undefined;

  const definition = new RegExp(String.raw`\b(class|def|function|const)\s+${name}\b|^${name}\s*[:=]`);
  return lines.find(({ text }) => definition.test(text));
}

/** The first literal that is given to the question's first name, from the definition of its last name on. */
function valueIn(lines: Line[], question: ParsedQuestion): string | undefined {
  const definition = definitionIn(lines, question);
  if (!definition) return undefined;

  const assignment = new RegExp(String.raw`\b${question.codeNames[0] ?? ''}(?::[^=]+)?\s*=\s*(${LITERAL})`);
  const following = lines.slice(lines.indexOf(definition)).filter(({ path }) => path === definition.path);
  return assignment.exec(following.map(({ text }) => text).join('\n'))?.[1];
}

function cellsOf({ text }: Line): string[] {
  const plain = text.replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1').replace(/[*`]|^\s*\|/g, '');
  return plain.split('|').map((cell) => cell.trim());
}

/** The cell of a table whose column and row are the question's last two phrases in quotes. */
function entryIn(lines: Line[], { text }: ParsedQuestion): string | undefined {
  const [column = '', subject] = [...text.matchAll(/"([^"]+)"/g)].slice(-2).map(([, phrase]) => phrase);
  const rows = lines.map(cellsOf);
  const at = rows.findIndex((cells) => cells.length > 1 && cells[0] === subject);
  const headings = rows.slice(0, at).findLast((cells) => cells.includes(column));

  return headings && rows[at]?.[headings.indexOf(column)];
}

export function shortAnswer(question: ParsedQuestion, searched: Line[], read: Line[]): string | undefined {
  switch (question.wantsOnly) {
    case 'value':
      return valueIn(read, question) ?? valueIn(searched, question);
    case 'path':
      return definitionIn(searched, question)?.path ?? undefined;
    case 'entry':
      return entryIn(read, question) ?? entryIn(searched, question);
    default:
      return undefined;
  }
}
