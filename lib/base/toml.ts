import { parse, TomlError } from 'smol-toml';
import type { Document, KeyPath } from './document.js';
import { InputError } from './input-error.js';

/** The whole path of each line that opens a table or sets a key. The parser gives no positions. */
function pathsOfLines(text: string): (string | undefined)[] {
  const counts = new Map<string, number>();
  let table = '';

  return text.split('\n').map((line) => {
    const plain = line.replace(/["'\s]/g, '');
    const [, brackets, name] = /^(\[\[?)([\w.-]+)\]\]?(#|$)/.exec(plain) ?? [];
    if (name === undefined) return /^([\w.-]+)=/.exec(plain)?.[1]?.replace(/^/, table);

    table = name.split('.').reduce((above, part, index, parts) => {
      const path = above + part;
      if (brackets === '[[' && index === parts.length - 1) counts.set(path, (counts.get(path) ?? -1) + 1);
      return counts.has(path) ? `${path}.${String(counts.get(path))}.` : `${path}.`;
    }, '');
    return table.slice(0, -1);
  });
}

function parsed(text: string, file: string) {
  try {
    return parse(text);
  } catch (error) {
    const line = error instanceof TomlError ? error.line : undefined;
    throw new InputError('this is not valid TOML. Fix the syntax here.', { file, line });
  }
}

export function parseTomlDocument(text: string, file: string): Document {
  function lineOf(path: KeyPath): number | undefined {
    if (path.length === 0) return undefined;
    return pathsOfLines(text).indexOf(path.join('.')) + 1 || lineOf(path.slice(0, -1));
  }
  return { file, value: parsed(text, file), lineOf };
}
