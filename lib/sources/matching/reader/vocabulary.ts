import { english } from './languages/english.js';
import type { Cues, Language } from './languages/language.js';
import { LANGUAGES } from './languages/table.js';

/** A letter or digit of a script that puts spaces between its words. */
export const SPACED_LETTER = String.raw`[0-9_a-zA-Z\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u02AF\u0300-\u0DFF\u1E00-\u1FFF]`;

/** A cue is not a part of a path, a flag or a name, as in `src/legacy/pay.js` and `--no-cache`. */
const WORD_BEGINS = String.raw`(?<!${SPACED_LETTER}|[/-]|\w\.)`;
const WORD_ENDS = String.raw`(?!${SPACED_LETTER}|[/.-]\w|'\w)`;

export type Cue = keyof Cues;
/** Where in a text a cue must stand. */
type Anchor = 'anywhere' | 'start' | 'end';

function sourceOf(list: string, { isUnspaced }: Language): string {
  const words = list.split(/,\s+/).join('|').replaceAll('~', `${SPACED_LETTER}*`);
  return isUnspaced ? `(?:${words})` : `${WORD_BEGINS}(?:${words})${WORD_ENDS}`;
}

/** The cues of the languages that one answer is written in. Each pattern is compiled on first use. */
export class Vocabulary {
  private readonly patterns = new Map<string, RegExp>();

  constructor(readonly languages: readonly Language[]) {}

  /** False when the text showed no known language, so that all of them are tried. */
  get isKnown(): boolean {
    return this.languages.length < LANGUAGES.length;
  }

  /** The source of a pattern that matches any of these cues. */
  source(...cues: Cue[]): string {
    const sources = this.languages.flatMap((language) =>
      cues.flatMap((cue) => {
        const list = language.cues[cue];
        return list === undefined ? [] : [sourceOf(list, language)];
      }),
    );
    return `(?:${sources.join('|') || '(?!)'})`;
  }

  /** A global pattern, which is made once for each `name`. */
  pattern(name: string, source: () => string): RegExp {
    const pattern = this.patterns.get(name) ?? new RegExp(source(), 'gu');
    this.patterns.set(name, pattern);
    return pattern;
  }

  /** `text` is in lower case. */
  has(cue: Cue, text: string, anchor: Anchor = 'anywhere'): boolean {
    return text.search(this.anchored(cue, anchor)) !== -1;
  }

  hasAny(cues: Cue[], text: string): boolean {
    return cues.some((cue) => this.has(cue, text));
  }

  all(cue: Cue, text: string): RegExpExecArray[] {
    return [...text.matchAll(this.anchored(cue, 'anywhere'))];
  }

  /** What follows the last such cue in `text`, or undefined when it has none. */
  after(cue: Cue, text: string): string | undefined {
    const last = this.all(cue, text).at(-1);
    return last && text.slice(last.index + last[0].length);
  }

  without(cue: Cue, text: string): string {
    return text.replace(this.anchored(cue, 'anywhere'), ' ');
  }

  private anchored(cue: Cue, anchor: Anchor): RegExp {
    const [start, end] = [anchor === 'start' ? '^ *' : '', anchor === 'end' ? ' *$' : ''];
    return this.pattern(`${cue} ${anchor}`, () => `${start}${this.source(cue)}${end}`);
  }
}

const vocabularies = new Map<string, Vocabulary>();
const commonWords = new Map<Language, RegExp>();

export function countCommonWords(language: Language, lowerText: string): number {
  const pattern = commonWords.get(language) ?? new RegExp(sourceOf(language.common, language), 'gu');
  commonWords.set(language, pattern);
  return lowerText.match(pattern)?.length ?? 0;
}

/**
 * The vocabulary of the language that a text is in, or of all that it may be in. Languages are kept apart because one
 * word can be two cues: "no" denies in English, and means "in the" in Portuguese.
 */
export function vocabularyOf(lowerText: string): Vocabulary {
  const counts = LANGUAGES.map((language) => countCommonWords(language, lowerText));
  const most = Math.max(...counts);
  const isInOtherScript = (language: Language) => !/[a-z]{2},/.test(language.common);

  const found = LANGUAGES.filter((language, index) => {
    const count = counts[index] ?? 0;
    return count === most || (count > 0 && isInOtherScript(language) && count * 2 >= most);
  });
  const languages = found.every(isInOtherScript) ? [...found, english] : found;

  const name = languages.map((language) => LANGUAGES.indexOf(language)).join();
  const vocabulary = vocabularies.get(name) ?? new Vocabulary(languages);
  vocabularies.set(name, vocabulary);
  return vocabulary;
}
