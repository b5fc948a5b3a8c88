/** Makes a request of a message that was written after the work. */
import { wordsOf } from '../code/lines.js';
import type { PastChange } from './changes.js';

const LONGEST_BODY = 700;
const PREFIX =
  /^(?:feat|fix|perf|refactor|chore|test|docs|build|style|bug(?:fix)?|issue #?\d+)(?:\((.+?)\))?!?: */i;
const REFERENCE =
  /\(?\b(?:(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see|issue):? +)(?:\S*#\d+|https?:\S+)\)?\.?|\(?(?<!\S)\(?#\d+\)?|\(issue[ _-]?\d+\)|\[(?:skip ci|ci skip)\]/gi;
/** What is left of a title that only pointed to an issue. */
const SAYS_NOTHING = /^(fix(e[sd])?|bug ?fix|close[sd]?|resolve[sd]?)?$/i;
/** Trailers, lists of squashed commits, comments, code, headings and links. */
const NOT_PROSE =
  /^(\w+(-\w+)+: .*|\* .*|-{3,}|#+ .*|\[.*\]: .*|\(cherry picked .*)$|<!--[^]*?-->|^```[^]*?^```|^( {4}|\t).*/gm;
const SAYS_HOW =
  /\b(instead|rather than|by \w+ing|us(e|ing)|replac|switch|mov(e|ing)|wrap|guard|call(ing)?\b|fix(ed|es)? (it|this)|(this|the) (commit|change|patch|pr|fix)\b|tests?\b|https?:)/i;
const TITLE_SAYS_HOW = /\b(instead of|rather than)\b|(^|: )(use|switch|replace|call|wrap)\b/i;
const CODE = /`[^`]+`|[\w$]*(?:[a-z][A-Z]|_|\w\.\w|\(\))[\w$.]*/g;

export interface Request {
  title: string | null;
  body: string;
}

/** `secret` holds the words that the solution's new lines have, and its tests lack. */
export function requestIn({ subject, body }: PastChange, secret: Set<string>): Request {
  const namesTheFix = (text: string) =>
    [...wordsOf(text.match(CODE)?.join(' ') ?? '')].some((word) => secret.has(word));
  const tidy = (text: string) => text.replace(REFERENCE, '').replace(/\s+/g, ' ').trim();

  const scope = PREFIX.exec(subject)?.[1];
  const summary = subject.replace(PREFIX, '');
  const title = tidy(scope ? `${scope}: ${summary}` : summary).replace(/,? by \w+ing\b.*/, '');

  // A squash of several commits lists their messages, which tell the story of the fix.
  const prose = body.replace(/^\* [^]*^\* [^]*/m, '').replace(NOT_PROSE, '');
  const sentences = prose
    .split(/\n\s*(?:\n|- )|(?<=[.!?])\s+(?=[A-Z`])/)
    .map(tidy)
    .filter((text) => /\w \w+ \w/.test(text));
  // The body ends at the first sentence about the fix, since the rest is usually about it too.
  const end = sentences.findIndex(
    (text, index) =>
      namesTheFix(text) ||
      SAYS_HOW.test(text) ||
      sentences.slice(0, index + 1).join('').length > LONGEST_BODY,
  );

  return {
    title: SAYS_NOTHING.test(title) || namesTheFix(title) || TITLE_SAYS_HOW.test(title) ? null : title,
    body: sentences
      .slice(0, end < 0 ? undefined : end)
      .map((text) => text.replace(/(?<![.!?:])$/, '.'))
      .join(' '),
  };
}
