import { parse, TomlError } from 'smol-toml';
import type { Document, KeyPath } from './document.js';
import { InputError } from './input-error.js';

/** The dotted path of each line that opens a table or sets a key. The parser gives no positions. */
function pathsOfLines(text: string): (string | undefined)[] {
  /** By the path of an array of tables: the index of its latest entry. */
  const indexes = new Map<string, number>();
  let table: string[] = [];

  function openTable(name: string, isArrayEntry: boolean): void {
    const parts = name.split('.');
    table = [];

    for (const [at, part] of parts.entries()) {
      table.push(part);
      const path = table.join('.');
      if (isArrayEntry && at === parts.length - 1) indexes.set(path, (indexes.get(path) ?? -1) + 1);
      if (indexes.has(path)) table.push(String(indexes.get(path)));
    }
  }

  return text.split('\n').map((line) => {
    const plain = line.replace(/["'\s]/g, '');
    const [, brackets, name] = /^(\[\[?)([\w.-]+)\]\]?(#|$)/.exec(plain) ?? [];
    if (name !== undefined) {
      openTable(name, brackets === '[[');
      return table.join('.');
    }

    const key = /^([\w.-]+)=/.exec(plain)?.[1];
    return key && [...table, key].join('.');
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
