import { escapeRegExp } from 'es-toolkit';
import type { Language } from './languages/language.js';
import { spanOf, type Span } from './passage.js';
import { SPACED_LETTER } from './vocabulary.js';

interface NumberWords {
  /** Each word's meaning, as the language's table writes it. */
  meanings: Map<string, string>;
  word: RegExp;
  phrase: RegExp;
}

const compiled = new Map<Language, NumberWords>();

function compile(language: Language): NumberWords {
  const meanings = new Map(
    language.numbers.split(/\s+/).map((entry) => entry.split('=') as [string, string]),
  );
  const word = [...meanings.keys()]
    .sort((a, b) => b.length - a.length)
    .map(escapeRegExp)
    .join('|');
  const phrase = `(?<!${SPACED_LETTER}|[-/])(?:${word})(?:[ -]?(?:${word})){0,12}(?!${SPACED_LETTER})`;

  return { meanings, word: new RegExp(word, 'gu'), phrase: new RegExp(phrase, 'gu') };
}

/** Adds up words such as "two hundred and fifty thousand". */
function wholeNumber(meanings: string[]): number {
  let total = 0;
  let group = 0;
  let last = 0;

  for (const meaning of meanings) {
    const value = Number(meaning.replace(/^[x+]/, ''));
    if (value >= 1e4 || (value === 1000 && (group < 1000 || last === 0))) {
      total += (group + last || 1) * value;
      [group, last] = [0, 0];
    } else if (value === 100 || meaning.startsWith('x')) {
      group += (last || 1) * value;
      last = 0;
    } else last += value;
  }
  return total + group + last;
}

/** Undefined when the words only join or sign numbers, as "and" does. */
function valueOf(meanings: string[]): number | undefined {
  if (!meanings.some((meaning) => /^x?\d/.test(meaning))) return undefined;

  const point = meanings.includes('.') ? meanings.indexOf('.') : meanings.length;
  const digits = (part: string[]) => part.filter((meaning) => /\d/.test(meaning));
  const whole = wholeNumber(digits(meanings.slice(0, point)));
  const size = whole + Number(`0.${digits(meanings.slice(point)).join('')}0`);
  return meanings[0] === '-' ? -size : size;
}

/** The numbers that a text in lower case writes out in words. */
export function numbersInWords(lowerText: string, language: Language): (Span & { value: number })[] {
  const table = compiled.get(language) ?? compile(language);
  compiled.set(language, table);

  return [...lowerText.matchAll(table.phrase)].flatMap((match) => {
    const meanings = (match[0].match(table.word) ?? []).map((word) => table.meanings.get(word) ?? '');
    const value = valueOf(meanings);
    return value === undefined || Number.isNaN(value) ? [] : [{ ...spanOf(match), value }];
  });
}
