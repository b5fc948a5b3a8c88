import { normalText } from '../answer-text.js';
import type { Mark } from '../checklist.js';
import { markChoice, type Candidate } from './choice.js';
import { inOrder } from './mentions.js';
import { spanOf, textBefore, type Passage, type Span } from './passage.js';
import type { Subject } from './subject.js';
import { unsure } from './verdict.js';
import { SPACED_LETTER } from './vocabulary.js';

/** A word, a signed number, or one letter of a script with no spaces. Punctuation is ignored, except comparisons. */
const TOKEN = new RegExp(
  String.raw`(?:(?<![\w-])-(?=\d))?${SPACED_LETTER}+(?:(?:'|(?<=\d)[.,](?=\d))${SPACED_LETTER}+)*|\p{L}|(?<=\S ?)(?:[<>]=?|[!=]=)(?= ?\w)`,
  'gu',
);
/** A quotation with this share of the key's words is a version of it. */
const ALIKE = 0.5;

interface Token extends Span {
  text: string;
}

function tokensOf(lowerText: string): Token[] {
  return [...lowerText.matchAll(TOKEN)].map((match) => ({ ...spanOf(match), text: match[0] }));
}

function occurrences(tokens: Token[], wanted: string[]): Span[] {
  return tokens.flatMap(({ start }, place) => {
    const isHere = wanted.every((text, offset) => tokens[place + offset]?.text === text);
    return isHere && wanted.length > 0
      ? [{ start, end: tokens[place + wanted.length - 1]?.end ?? start }]
      : [];
  });
}

/** Whether the answer's quotation, or its sentence, goes on past the key's words or begins before them. */
function isExtended(passage: Passage, span: Span, subject: Subject, isSentence: boolean): boolean {
  const hasWords = (start: number, end: number) => /[\p{L}\d]/u.test(passage.text.slice(start, end));
  const quote = passage.marksAround(span).findLast(({ mark }) => mark === 'quote' || mark === 'bold');
  if (quote?.mark === 'quote') {
    // A whole sentence may be quoted with its neighbours.
    const begins = isSentence && /[.!?] $/.test(passage.text.slice(quote.start, span.start));
    const ends = isSentence && /^[.!?] /.test(passage.text.slice(span.end, quote.end));
    return (!begins && hasWords(quote.start, span.start)) || (!ends && hasWords(span.end, quote.end));
  }
  if (quote && !hasWords(span.end, quote.end)) return false;

  // A sentence that has lost its capital to one word before it begins with that word.
  const opening = passage.text.slice(Math.max(0, span.start - 20), span.start + 1);
  if (isSentence && /(?:^|[:>\n] ?)\p{Lu}\p{L}{3,} \p{Ll}$/u.test(opening)) return true;

  const after = /^[ ,]+[\p{L}\d][^.\n(]*/u.exec(passage.lower.slice(span.end, span.end + 200))?.[0] ?? '';
  const isFrame =
    passage.words.has('isAfter', after, 'start') ||
    subject.sharedWords(after) > 0 ||
    /^ (?:in|under) the|according to|as (?:stated|listed|written)/.test(after);
  return after !== '' && !isFrame;
}

/** Extends a span over its quotation's full stop, where the sentence around it goes on. */
function withStop({ text }: Passage, { start, end }: Span): Span {
  return { start, end: end + Number(/^[.!?]["'`*]+(?:,| [a-z]|[^\s"'`*])/.test(text.slice(end, end + 6))) };
}

function share(part: Set<string>, whole: Set<string>): number {
  return whole.size === 0 ? 0 : [...whole].filter((entry) => part.has(entry)).length / whole.size;
}

/** The quotations and sentences that are versions of the key's text, or that are quoted in its place. */
function versionsIn(passage: Passage, subject: Subject, wanted: string[][]): Candidate[] {
  const likeness = (span: Span) => {
    const tokens = new Set(tokensOf(passage.lower.slice(span.start, span.end)).map(({ text }) => text));
    return Math.max(...wanted.map((truth) => share(tokens, new Set(truth))));
  };
  const quoted = passage.marked
    .slice(0, 200)
    .filter((span) => span.mark !== 'block' && !subject.gives(passage.slice(span).replace(/[.,]$/, '')))
    .filter(({ start }) => !/<[^<>]*="$/.test(textBefore(passage.text, start, 80)))
    .filter((span) => span.mark === 'quote' || likeness(span) >= ALIKE);

  return quoted.map(({ start, end }) => ({
    ...withStop(passage, {
      start,
      end: Math.max(start + 1, end - Number(/[.,]$/.test(passage.slice({ start, end })))),
    }),
    isKey: false,
    needsStating: likeness({ start, end }) < ALIKE,
  }));
}

/**
 * Reads an answer that must give a text word for word, in any frame. With `mayBeReworded`, the key is a statement and
 * not a quotation, so an answer in other words cannot be called wrong.
 */
export function markQuotation(
  passage: Passage,
  subject: Subject,
  truths: readonly string[],
  mayBeReworded: boolean,
): Mark {
  const wanted = truths.map((truth) => tokensOf(normalText(truth).toLowerCase()).map(({ text }) => text));
  const tokens = tokensOf(passage.lower);
  const isSentence = truths.every((truth) => /^\p{Lu}.*[.!?]$/u.test(truth));
  const exact = wanted
    .flatMap((truth) => occurrences(tokens, truth))
    .map((span) => ({
      ...withStop(passage, span),
      isKey: mayBeReworded || !isExtended(passage, span, subject, isSentence),
    }));

  const mark = markChoice(
    passage,
    subject,
    inOrder<Candidate>([...exact, ...versionsIn(passage, subject, wanted)]),
  );
  const mayBeRight =
    mayBeReworded && exact.length === 0 && tokens.length > 0 && !passage.words.has('givesUp', passage.lower);
  return mayBeRight ? unsure('it may say the same in other words') : mark;
}
