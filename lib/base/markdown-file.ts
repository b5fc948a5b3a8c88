import { basename } from 'node:path';
import { parseYamlDocument, type Document } from './document.js';
import { InputError } from './input-error.js';
import { displayPath, readTextFile } from './text-file.js';

export interface MarkdownFile {
  /** Its value is an empty object when the file has no front matter. */
  frontMatter: Document;
  body: string;
  /** The line on which the body begins. */
  bodyLine: number;
  lineCount: number;
}

/** A Markdown file's name without its extension, which may be in capitals. Undefined for any other file. */
export function markdownName(path: string): string | undefined {
  return /^(.*)\.md$/is.exec(basename(path))?.[1];
}

const isFence = (line: string) => line.trimEnd() === '---';

export async function readMarkdownFile(path: string): Promise<MarkdownFile> {
  const file = displayPath(path);
  const lines = (await readTextFile(path)).trimEnd().split('\n');
  const lineCount = lines.length;

  const start = lines.findIndex((line) => line.trim() !== '');
  if (!isFence(lines[start] ?? '')) {
    const frontMatter = { file, value: {}, lineOf: () => 1 };
    return { frontMatter, body: lines.join('\n'), bodyLine: 1, lineCount };
  }

  const end = lines.findIndex((line, index) => index > start && isFence(line));
  if (end === -1) {
    throw new InputError('the front matter never ends. Add a line "---" after it.', {
      file,
      line: start + 1,
    });
  }

  const parsed = await parseYamlDocument(lines.slice(start + 1, end).join('\n'), file, start + 2);
  return {
    frontMatter: { ...parsed, value: parsed.value ?? {} },
    body: lines.slice(end + 1).join('\n'),
    bodyLine: end + 2,
    lineCount,
  };
}
