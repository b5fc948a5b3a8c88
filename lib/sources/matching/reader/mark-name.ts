import { escapeRegExp } from 'es-toolkit';
import type { Mark } from '../checklist.js';
import { markChoice, type Candidate } from './choice.js';
import { english } from './languages/english.js';
import { german } from './languages/german.js';
import {
  continuesName,
  hasShape,
  inOrder,
  isHomonym,
  literalSpans,
  namesIn,
  plainlyAlike,
  shapeOf,
  withQualifier,
} from './mentions.js';
import { spanOf, textBefore, type Passage, type Span } from './passage.js';
import { contentStems, type Subject } from './subject.js';
import { SPACED_LETTER } from './vocabulary.js';

const WORD = `${SPACED_LETTER}+(?:-${SPACED_LETTER}+)*`;

/** Whether the text at `span` is only a part of a longer value: `'strict mode'`, `text/html+xml`, `app.json.bak`. */
function isPartOfLonger(passage: Passage, span: Span): boolean {
  const before = textBefore(passage.text, span.start, 2);
  const after = passage.text.slice(span.end, span.end + 2);
  if (/^[./+:~]\w|^\^|^@\{/.test(after) && !/^:\d/.test(after)) return true;
  if (
    /\w[/+]$/.test(before) ||
    (/\w\.$/.test(before) && /^[a-z]+\.[a-z]/.test(passage.slice(span))) ||
    continuesName(passage, span)
  )
    return true;

  const quote = passage.marksAround(span).findLast(({ mark }) => mark === 'quote');
  if (!quote) return false;

  const rest = `${passage.text.slice(quote.start, span.start)}|${passage.text.slice(span.end, quote.end)}`;
  return /[\p{L}\d]/u.test(rest) && rest.split(/\s+/).length <= 3 && !/[=(]|: /.test(rest);
}

/** A name that prose has joined to a word, as in "zstd-compressed" or the German "Redis-Cache". */
function compoundsOf(passage: Passage, name: string): Span[] {
  const ending = passage.words.languages[0] === german ? '[a-zäöüß]+' : '(?:[a-z]{3,}ed|style)';
  const pattern = new RegExp(String.raw`(?<=\S )${escapeRegExp(name.toLowerCase())}-${ending}(?![\w-])`, 'g');

  return [...passage.lower.matchAll(pattern)]
    .map(spanOf)
    .filter((span) => passage.marksAround(span).length === 0);
}

/** Capitalised words that are the subject of what was asked, or that are stated, in an answer in English. */
function properNames(passage: Passage, subject: Subject): Candidate[] {
  if (passage.words.languages[0] !== english) return [];

  return [...passage.text.matchAll(/(?<![\w./-])[A-Z][a-z]+(?: [A-Z][a-z]+)*(?= (\w+)|[.,;])/g)]
    .slice(0, 100)
    .flatMap((match) => {
      const [name, next = ''] = match;
      const isWord = name
        .split(' ')
        .some((word) => contentStems(word, passage.words).size === 0 || subject.sharedWords(word) > 0);
      const isOpening = /(?:^|[.:\n] ?)$/.test(textBefore(passage.text, match.index, 2));
      const isActor = /s$/.test(next) && subject.sharedWords(next) > 0;
      return isWord || (isOpening && !isActor)
        ? []
        : [{ ...spanOf(match), isKey: false, needsStating: !isActor }];
    });
}

/** Whether a key is one of a sentence's ordinary words, in an answer that marks its names as code. */
function isMerelyAWord(passage: Passage, span: Span): boolean {
  const isInProse =
    /^[a-z]+$/.test(passage.slice(span)) && /^ [a-z]/.test(passage.text.slice(span.end, span.end + 2));
  return isInProse && passage.marksAround(span).length === 0 && passage.marked.length > 0;
}

/** Whether a name is only what the answer is compared with, as in "stricter than `lax`". */
function isCompared({ lower }: Passage, { start }: Span): boolean {
  return /\b(?:than|similar to|(?:much|just) like|compatible with|compared (?:to|with)) (?:the )?[`*"']*$/.test(
    textBefore(lower, start, 30),
  );
}

/** Plain words that are given as a value, as in "the default is lax", or that are offered beside the key with "or". */
function plainRivals(passage: Passage, subject: Subject, keys: Span[]): Span[] {
  const { words, lower } = passage;
  const stated = words.pattern(
    'stated word',
    () =>
      String.raw`(?<=(?:${words.source('is')}|${words.source('answer')}:\**) )${WORD}(?: ${WORD})?(?= *(?:[.,;(—\n]|$))`,
  );
  const offered = words.pattern(
    'offered word',
    () =>
      String.raw`(?<=${words.source('or')} (?:${words.source('guess')} )?)(?!${words.source('guess')})${WORD}|(?<!${SPACED_LETTER}-?)${WORD}(?=,? ${words.source('or')} )`,
  );
  const opening = new RegExp(
    String.raw`^${WORD}(?:[ .]${WORD})?(?=\.(?: |$)|, (?:with|not|although|though|via|as|which|since|because)\b| \(| [—–-] \w+ \w|\n)`,
    'g',
  );
  const inRow = new RegExp(
    String.raw`(?<=^ *(?:\|.{0,200}\||[-*] .{0,200}:) +)${WORD}(?= *\|? *$(?!\n *\|? *:?--))`,
    'gm',
  );
  const isKeyInRow = keys.some(({ start }) => /(?:^|\n) *[-*|] [^\n]*$/.test(textBefore(lower, start, 200)));
  const isBesideKey = (span: Span) =>
    keys.some((key) => (key.start - span.end >= 0 ? key.start - span.end <= 7 : span.start - key.end <= 16));
  const isOnSubject = ({ start }: Span) => {
    const clause =
      lower
        .slice(Math.max(0, start - 80), start)
        .split(/[.,;\n] /)
        .at(-1) ?? '';
    return (
      subject.sharedWords(clause) > 0 ||
      words.hasAny(['answer', 'byDefault', 'now'], clause) ||
      clause.split(' ').length <= 4
    );
  };
  const isPlainValue = (span: Span) => {
    const text = lower.slice(span.start, span.end);
    const isCue = words.hasAny(
      ['not', 'is', 'guess', 'now', 'isAfter', 'filler', 'turn', 'option', 'byDefault'],
      text,
    );
    // In "Postgres (PostgreSQL 15)", the bracket gives the full name.
    const isGlossed = keys.some(({ start }) => /^ \([`*]*$/.test(lower.slice(span.end, start)));
    return (
      !isCue &&
      !isGlossed &&
      !/(?:ed|able|ly)$/.test(text) &&
      text.split(' ').every((word) => contentStems(word, words).size > 0)
    );
  };

  return [
    ...[...lower.matchAll(opening), ...(isKeyInRow ? lower.matchAll(inRow) : [])].map(spanOf),
    ...[...lower.matchAll(stated)].map(spanOf).filter(isOnSubject),
    ...[...lower.matchAll(offered)].map(spanOf).filter(isBesideKey),
  ]
    .slice(0, 50)
    .filter(isPlainValue);
}

/** Reads an answer to a question whose answer is a name, a string or a short phrase. */
export function markName(
  passage: Passage,
  subject: Subject,
  truths: readonly string[],
  rivals: readonly string[],
): Mark {
  const known = [...truths, ...rivals]
    .sort((a, b) => b.length - a.length)
    .flatMap((text) =>
      [...literalSpans(passage, text), ...compoundsOf(passage, text)]
        .slice(0, 100)
        .filter((span) => !isPartOfLonger(passage, span) && !isHomonym(passage, span, text))
        .map((span) => ({
          ...withQualifier(passage, span),
          isKey: truths.includes(text),
          bias: isMerelyAWord(passage, span) ? -2 : 0,
          needsStating: isCompared(passage, span),
        })),
    );

  // An answer that writes the key `vitest` as "Vitest" writes its rivals so too.
  const isCapitalised = known.some((span) => /^[A-Z][a-z]+$/.test(passage.slice(span)));
  const shapes = [...truths.map(shapeOf), ...(isCapitalised ? ['capitalised'] : [])];
  const names = namesIn(passage).flatMap((span): Candidate[] => {
    const text = passage.slice(span);
    const shape = shapeOf(text);
    if (subject.gives(text) || shape === 'path' || /^(?:not|no|answer)$/i.test(text)) return [];

    // A name with a value after it is that value's label.
    if (/^["'`*]{0,3}(?:\(["']| ?= |:\*{0,2} ["'`[])/.test(passage.text.slice(span.end, span.end + 8)))
      return [];

    const marks = passage.marksAround(span).map(({ mark }) => mark);
    // `draft` is a value of the same kind as `awaiting_payment`.
    const isAlike =
      hasShape(text, shapes) ||
      (shape === 'word' && marks.includes('code') && truths.some((truth) => /^[a-z]+_[a-z_]+$/.test(truth)));
    const isPlace = /\b(?:in|inside|by|from|under) [`*]*$/i.test(textBefore(passage.text, span.start, 12));
    if (isPlace && !isAlike) return [];

    const needsStating =
      !isAlike || marks.includes('block') || (marks.at(-1) === 'bold' && !/^\w+(?:[-_]\w+)+$/.test(text));
    return [{ ...span, isKey: false, needsStating, bias: isAlike ? 0 : -1.5 }];
  });
  const alike = plainlyAlike(passage, shapes)
    .filter((span) => !subject.gives(passage.slice(span)))
    .map((span) => ({ ...span, isKey: false, bias: -1 }));
  const proper = shapes.includes('capitalised') ? properNames(passage, subject) : [];
  const isPlainKey = shapes.some((shape) => shape === 'word' || shape === 'capitalised');
  const plain = plainRivals(passage, subject, known)
    .filter(({ start }) => isPlainKey || start === 0)
    .filter(
      (span) =>
        !passage.slice(span).includes(' ') ||
        !truths.every((truth) => /^\w*(?:[a-z][A-Z]|_)\w+$/.test(truth)),
    )
    .filter((span) => !subject.gives(passage.slice(span)))
    .map((span) => ({ ...span, isKey: false, needsStating: true, bias: -0.25 }));

  return markChoice(
    passage,
    subject,
    inOrder<Candidate>([...known, ...names, ...alike, ...proper, ...plain]),
  );
}
