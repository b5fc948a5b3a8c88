import { normalText } from '../answer-text.js';
import { english } from './languages/english.js';
import { countCommonWords, vocabularyOf, type Cue } from './vocabulary.js';

/** A word is compared by this many letters, so that its endings do not matter. */
const STEM_LETTERS = 5;
/** An instruction about the answer's form, which says nothing of its subject. */
const INSTRUCTION = /(?<=[.?!]\s{1,4}|\n)(?:reply|answer|respond) (?:with|in|as|only|using)\b[^]*/i;
const NAME = /[A-Za-z_$][\w$]*(?:[-./][\w$]+)*/g;

/** Whether a word is written as code is: `maxAge`, `MAX_AGE`, `utf8`, `a.b`. */
export function looksLikeCode(word: string): boolean {
  return /[a-z][A-Z]|\w_\w|^_\w|[a-zA-Z]\d|\w{2}[./][a-z]{2}/.test(word);
}

export function codeNamesIn(text: string): string[] {
  return (text.match(NAME) ?? []).filter(looksLikeCode);
}

/** The stems of a text's words, with names split into their parts. A script with no spaces gives pairs of letters. */
export function stemsOf(text: string): Set<string> {
  const lower = text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/(?<=max|min)imum/g, '');
  const words = lower.match(/[a-z\d\u00DF-\u0DFF]{3,}/g) ?? [];
  const initials = text.match(/\b[A-Z][A-Z\d]\b/g) ?? [];
  const pairs = [...lower.matchAll(/(?=([\u30A0-\u30FF\u4E00-\u9FFF\uAC00-\uD7AF]{2}))/g)].map(
    (match) => match[1] ?? '',
  );

  return new Set([
    ...words.map((word) => word.replace(/(?<=...)(?:ies|es|s|y|e|ing|ed)$/, '').slice(0, STEM_LETTERS)),
    ...initials,
    ...pairs,
  ]);
}

/** The stems of the words that carry a text's meaning. */
export function contentStems(text: string, words = vocabularyOf(text.toLowerCase())): Set<string> {
  const languages = words.isKnown ? words.languages : [english];
  const isCommon = (word: string) =>
    /^[a-z\u00DF-\u00FF]+$/i.test(word) &&
    languages.some((language) => countCommonWords(language, word.toLowerCase()) > 0);

  return stemsOf(text.replace(/[\p{L}\d_]+/gu, (word) => (isCommon(word) ? '' : word)));
}

/** What a question asks about, and what it gives. */
export class Subject {
  /** The question with no instruction about the answer's form. */
  readonly text: string;
  readonly stems: Set<string>;
  /** The names from code that it uses, in lower case. */
  readonly names: string[];

  constructor(prompt: string) {
    this.text = normalText(prompt.slice(0, 4000)).replace(INSTRUCTION, '');
    this.stems = contentStems(this.text.replace(/\S+\/\S+/g, ' '));
    this.names = codeNamesIn(this.text).map((name) => name.toLowerCase());
  }

  /** It asks what a document says, so that an answer which reports a document is giving its own answer. */
  get asksOfDocument(): boolean {
    return /quot|readme|\bdoc|comment|table|changelog|\bsay|\.md\b|message/i.test(this.text);
  }

  has(cue: Cue): boolean {
    const lower = this.text.toLowerCase();
    return vocabularyOf(lower).has(cue, lower);
  }

  /** How many of the question's words a text has. */
  sharedWords(text: string): number {
    return [...stemsOf(text)].filter((stem) => this.stems.has(stem)).length;
  }

  /** Whether a name is made of the question's own words, as `read_only_fields` is of "which fields are read-only?". */
  rewords(name: string): boolean {
    const parts = [...contentStems(name.replaceAll('_', ' '))];
    return parts.length > 1 && parts.every((stem) => this.stems.has(stem));
  }

  /** Whether the question itself has this text, as whole words. */
  gives(text: string): boolean {
    // The variable `PORT` is not the question's word "port".
    if (/^[A-Z]{3,}$/.test(text) && !this.text.includes(text)) return false;

    const [question, wanted] = [this.text.toLowerCase(), text.toLowerCase().replace(/\(\)$/, '')];

    for (
      let at = question.indexOf(wanted);
      at !== -1 && wanted !== '';
      at = question.indexOf(wanted, at + 1)
    ) {
      const edges = `${question[at - 1] ?? ''}${question[at + wanted.length] ?? ''}`;
      if (!/[\w-]/.test(edges)) return true;
    }
    return false;
  }
}
