import { lettersOf } from './giveaways.js';
import type { Binding } from './languages/language.js';

const NUMBER = /^-?\d[\d_]*(\.\d+)?$/;
/** A string with no escape, no Markdown mark, and no space at an end that an answer would lose. */
const STRING = /^(['"])(?! )([^'"\\*`\n]{2,60})(?<! )\1$/;
const COLLECTION = /^(?:new Set\(|frozenset\()?[[({]([^]*?),?\s*[\])}]\)?$/;
/** Names that may hold a secret. They are skipped, because a set is committed and its answers appear in reports. */
const MAY_BE_SECRET = /secret|passw|credential|tokens?$|keys?$|salt$/i;
/** A guess gets these right too often. */
const GUESSABLE = [-1, 0, 1];

function stringOf(written: string): string | undefined {
  const string = STRING.exec(written)?.[2];
  return string !== undefined && /[\p{L}\d]{2}/u.test(string) ? string : undefined;
}

/** Undefined for a value that is computed, or that a guess would get right. */
export function numberIn({ name, value }: Binding): string | undefined {
  return NUMBER.test(value) && !GUESSABLE.includes(Number(value)) && !name.includes(value)
    ? value
    : undefined;
}

/** Undefined for a value that is computed, perhaps secret, or told by its own name. */
export function stringIn({ name, value }: Binding): string | undefined {
  const string = stringOf(value);
  if (string === undefined || MAY_BE_SECRET.test(name)) return undefined;
  return lettersOf(name).includes(lettersOf(string)) ? undefined : string;
}

/** The members of a list, tuple or set of plain strings. Empty for any other value. */
export function stringsIn({ name, value }: Binding): string[] {
  const members = (COLLECTION.exec(value)?.[1] ?? '').split(',').map((member) => stringOf(member.trim()));
  const strings = members.filter((member) => member !== undefined);
  return strings.length === members.length && !MAY_BE_SECRET.test(name) ? strings : [];
}
