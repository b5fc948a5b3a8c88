import type { Mark } from '../checklist.js';
import { markChoice, type Candidate } from './choice.js';
import { inOrder, literalSpans, namesIn, shapeOf } from './mentions.js';
import { spanOf, type Passage, type Span } from './passage.js';
import { contentStems, type Subject } from './subject.js';
import { SPACED_LETTER } from './vocabulary.js';

const WORD = `${SPACED_LETTER}+(?:-${SPACED_LETTER}+)*`;

/** Whether the text at `span` is only a part of a longer value: `'strict mode'`, `text/html+xml`, `app.json.bak`. */
function isPartOfLonger(passage: Passage, span: Span): boolean {
  const [before, after] = [
    passage.text.slice(Math.max(0, span.start - 2), span.start),
    passage.text.slice(span.end, span.end + 2),
  ];
  if (/^[./+:]\w/.test(after) && !/^:\d/.test(after)) return true;
  if (/\w[/+]$/.test(before)) return true;

  const quote = passage.marksAround(span).findLast(({ mark }) => mark === 'quote');
  if (!quote) return false;

  const rest = `${passage.text.slice(quote.start, span.start)}|${passage.text.slice(span.end, quote.end)}`;
  return /[\p{L}\d]/u.test(rest) && rest.split(/\s+/).length <= 3 && !/[=(]|: /.test(rest);
}

/** Takes in a name's qualifier and its brackets, so that `Router.match()` is one mention. */
function withQualifier(passage: Passage, span: Span): Span {
  const qualifier = /(?:[\w$]+(?:\.|::|#))+$/.exec(
    passage.text.slice(Math.max(0, span.start - 80), span.start),
  );
  const call = passage.text.startsWith('()', span.end) ? 2 : 0;
  return { start: span.start - (qualifier?.[0].length ?? 0), end: span.end + call };
}

/** Plain words that are given as a value, as in "the default is lax", or that are offered beside the key with "or". */
function plainRivals(passage: Passage, subject: Subject, keys: Span[]): Span[] {
  const { words, lower } = passage;
  const stated = words.pattern(
    'stated word',
    () =>
      String.raw`(?<=(?:${words.source('is')}|${words.source('answer')}:) )${WORD}(?: ${WORD})?(?= *(?:[.,;(—\n]|$))`,
  );
  const offered = words.pattern(
    'offered word',
    () =>
      String.raw`(?<=${words.source('or')} (?:${words.source('guess')} )?)(?!${words.source('guess')})${WORD}|${WORD}(?=,? ${words.source('or')} )`,
  );
  const opening = new RegExp(String.raw`^${WORD}(?: ${WORD})?(?=\.(?: |$)| \(| [—–-] \w+ \w|\n)`, 'g');
  const inRow = new RegExp(
    String.raw`(?<=^ *(?:\|.{0,200}\||[-*] .{0,200}:) +)${WORD}(?= *\|? *$(?!\n *\|? *:?--))`,
    'gm',
  );
  const isKeyInRow = keys.some(({ start }) =>
    /(?:^|\n) *[-*|] [^\n]*$/.test(lower.slice(Math.max(0, start - 200), start)),
  );
  const isBesideKey = (span: Span) =>
    keys.some((key) => (key.start - span.end >= 0 ? key.start - span.end <= 7 : span.start - key.end <= 16));
  const isOnSubject = ({ start }: Span) => {
    const clause =
      lower
        .slice(Math.max(0, start - 80), start)
        .split(/[.,;\n] /)
        .at(-1) ?? '';
    return subject.sharedWords(clause) > 0 || words.has('answer', clause) || clause.split(' ').length <= 4;
  };
  const isPlainValue = (span: Span) => {
    const text = lower.slice(span.start, span.end);
    const isCue = (['not', 'is', 'guess', 'now', 'isAfter', 'filler'] as const).some((cue) =>
      words.has(cue, text),
    );
    return (
      !isCue &&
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
  const shapes = truths.map(shapeOf);
  const known = [...truths, ...rivals]
    .sort((a, b) => b.length - a.length)
    .flatMap((text) =>
      literalSpans(passage, text)
        .slice(0, 100)
        .filter((span) => !isPartOfLonger(passage, span))
        .map((span) => ({ ...withQualifier(passage, span), isKey: truths.includes(text) })),
    );

  const names = namesIn(passage).flatMap((span): Candidate[] => {
    const text = passage.slice(span);
    const shape = shapeOf(text);
    if (subject.gives(text) || shape === 'path' || /^(?:not|no|answer)$/i.test(text)) return [];

    const isAlike = shapes.includes(shape);
    return [{ ...span, isKey: false, needsStating: !isAlike, bias: isAlike ? 0 : -1.5 }];
  });
  const plain = plainRivals(passage, subject, known)
    .filter((span) => !subject.gives(passage.slice(span)))
    .map((span) => ({ ...span, isKey: false, needsStating: true, bias: -0.25 }));

  return markChoice(passage, subject, inOrder<Candidate>([...known, ...names, ...plain]));
}
