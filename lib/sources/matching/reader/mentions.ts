import { escapeRegExp } from 'es-toolkit';
import { normalText } from '../answer-text.js';
import { isSamePath, normalPath } from '../paths.js';
import { contains, overlaps, spanOf, textBefore, type Passage, type Span } from './passage.js';
import { looksLikeCode } from './subject.js';
import { SPACED_LETTER } from './vocabulary.js';

/** No answer is read for more mentions than this, which bounds its time. */
export const MOST_MENTIONS = 400;

/** Prose separates a name from its version in many ways: `Apache-2.0` is "Apache License, Version 2.0". */
const BEFORE_VERSION = '(?:-|(?: licen[cs]e)?,? (?:version |v)?)';
const IS_LETTER = new RegExp(SPACED_LETTER);
const KATAKANA = /[\u30A0-\u30FF]/;
const HAN = /[\u4E00-\u9FFF]/;
const HANGUL = /[\uAC00-\uD7AF]/;
const PATH = new RegExp(
  String.raw`(?<![\w./\\@-])(?:[a-zA-Z]:)?(?:${SPACED_LETTER}|[./\\@~$+-]|(?<=/)[[(][\w.]+[\])]){1,300}(?::\d+(?:[-:–]\d+)?|#L\d+(?:-L?\d+)?)?`,
  'g',
);
const BRACES = /(?<![\w./*-])([\w./-]{1,200})\{([\w./-]+(?:, ?[\w./-]+)+)\}((?:[\w./-]{0,200}\w)?)/g;
const FILE_NAME = /(?:[^./]\.[a-z][a-z\d]{0,7}|(?:^|\/)(?:\.[a-z][\w.-]+|[A-Z][a-z]+file))$/;
/** Words that look like a file's name, and are none. */
const NOT_A_FILE = /^(?:e\.g|i\.e|z\.b|p\.ej|(?:Node|Next|Vue|Nuxt|Express|React|Nest|Three)\.js)$/;
const EXTENSIONS =
  /\.(?:[cm]?[jt]sx?|pyi?|go|rs|rb|java|kt|swift|cs|[ch](?:pp|c)?|php|sh|sql|mdx?|rst|txt|json[cl]?|ya?ml|toml|ini|cfg|conf|xml|html?|s?css|vue|lock|proto|tf)$/;

/** Whether a text is a file's path, and not a name with a dot in it such as `os.path`. */
export function isFilePath(text: string): boolean {
  if (/\s|:\/\//.test(text) || NOT_A_FILE.test(text)) return false;
  if (EXTENSIONS.exec(text)?.index === 0) return false;
  return EXTENSIONS.test(text) || (FILE_NAME.test(text) && /[/]|^\.|file$/.test(text));
}

export interface PathMention extends Span {
  path: string;
}

/** The files of a shell's braces, as in `lib/{fetch,http}.js`. Together their spans cover the whole. */
function expandedPaths({ text }: Passage): PathMention[] {
  return [...text.matchAll(BRACES)].flatMap((match) => {
    const [, folder = '', list = '', ending = ''] = match;
    const names = [...list.matchAll(/[^, ]+/g)];
    const whole = spanOf(match);

    return names
      .map(({ 0: name, index }, place) => {
        const start = whole.start + folder.length + 1 + index;
        return {
          start: place === 0 ? whole.start : start,
          end: place === names.length - 1 ? whole.end : start + name.length,
          path: normalPath(`${folder}${name}${ending}`),
        };
      })
      .filter(({ path }) => isFilePath(path));
  });
}

/** The files that an answer names. Any of `known` counts too, though it may have spaces or no extension. */
export function pathsIn(passage: Passage, known: readonly string[]): PathMention[] {
  const extensions = known.flatMap((path) => /\.\w+$/.exec(path) ?? []);
  const tokens = [...passage.text.matchAll(PATH)].flatMap((match) => {
    const written = match[0].replace(/^-+|[.-]+$/g, '');
    const start = match.index + match[0].indexOf(written);
    const path = normalPath(written.replace(/:\d.*/, ''));
    const isFile =
      isFilePath(path) ||
      known.some(
        (other) =>
          isSamePath(path, other) ||
          (other.includes('/') && isSamePath(other, path) && /[./]|^[A-Z]/.test(path)),
      ) ||
      (!NOT_A_FILE.test(path) &&
        extensions.some((extension) => path.length > extension.length && path.endsWith(extension)));
    const isExtension =
      /^\.\w+$/.test(path) &&
      (EXTENSIONS.test(path) || passage.text.startsWith(' import', start + written.length));

    return isFile && !isExtension ? [{ start, end: start + written.length, path }] : [];
  });

  const unusual = known
    .filter((path) => path.match(PATH)?.[0] !== path || path.endsWith('/'))
    .flatMap((path) => literalSpans(passage, path).map((span) => ({ ...span, path })));
  return inOrder([...unusual, ...expandedPaths(passage), ...tokens]);
}

/** What must not come before a literal that begins with this character. */
function boundaryBefore(first: string): string {
  if (/\d/.test(first)) return String.raw`(?<!${SPACED_LETTER}-?|\d[.,]|(?<!\w)[-.])v?`;
  if (IS_LETTER.test(first)) return `(?<!${SPACED_LETTER}-?)`;
  if (/[-./]/.test(first)) return String.raw`(?<![${first}\w])`;
  if (KATAKANA.test(first)) return String.raw`(?<![\u30A1-\u30FA\u30FC])`;
  // These prefixes negate a Chinese or Japanese word.
  if (HAN.test(first)) return '(?<![未非不無无])';
  return HANGUL.test(first) ? `(?<!${HANGUL.source})` : '';
}

/** What must not follow a literal that ends with this character. */
function boundaryAfter(last: string): string {
  if (/\d/.test(last)) return String.raw`(?!-?${SPACED_LETTER}|\+\+|[.,]\d)`;
  if (IS_LETTER.test(last)) return String.raw`(?!-?${SPACED_LETTER}|\+\+)`;
  return KATAKANA.test(last) ? String.raw`(?![\u30A1-\u30FA\u30FC])` : '';
}

/**
 * Matches a text where it stands whole: not in a longer word, and not joined to more of a name, as `data-precedence`
 * is in `data-precedence-order`. A qualifier may stand before it, as in `Mode.strict`.
 */
export function literalPattern(literal: string): RegExp {
  const text =
    normalText(literal)
      .replace(/^[*`\s]+|[*`\s]+$/g, '')
      .toLowerCase() || literal.trim();
  const body = text
    .split(/\s+/)
    .map((word) =>
      word
        .split(/[*`]+/)
        .map(escapeRegExp)
        .join(String.raw`[*\x60]*`)
        .replace(/(?<=[a-z])\\?-(?=\d+\\\.\d)/, BEFORE_VERSION),
    )
    .join(String.raw`[*\x60]{0,3}[\s-]{1,9}[*\x60]{0,3}`);

  return new RegExp(`${boundaryBefore(text.slice(0, 1))}${body}${boundaryAfter(text.slice(-1))}`, 'g');
}

export function literalSpans(passage: Passage, literal: string): Span[] {
  return [...passage.lower.matchAll(literalPattern(literal))].map(spanOf);
}

/** Whether an ordinary word only happens to spell a key that has capitals, as in "you get a POST" for `GET`. */
export function isHomonym(passage: Passage, span: Span, key: string): boolean {
  const written = passage.slice(span);
  if (written === key || !/^[a-z]+$/.test(written) || passage.marksAround(span).length > 0) return false;

  const before = textBefore(passage.lower, span.start, 30);
  const marksItsNames = passage.marked.some((marked) => /^[A-Z][a-z]/.test(passage.slice(marked)));
  return /\b(?:i|we|you|they) $/.test(before) || (marksItsNames && /\b(?:an?|the) (?:\w+ )?$/.test(before));
}

/** The short texts that an answer sets apart, and its words that look like code. Marks inside marks give the inmost. */
export function namesIn(passage: Passage): Span[] {
  const isName = (text: string) =>
    text.length <= 80 && /[\p{L}\d]/u.test(text) && !/\n| = |: |:$|;/.test(text);
  const marked = passage.marked.filter((span) => isName(passage.slice(span)));
  const inmost = marked.filter(
    (span) => !marked.some((other) => other !== span && contains(span, other) && !contains(other, span)),
  );
  const words = [
    ...passage.text.matchAll(/(?<![\w./-])(?:--?|[/@])?[A-Za-z_$][\w$]*(?:[-./][\w$]+)*(?:\(\))?/g),
  ]
    .filter(([word]) => looksLikeCode(word) || /^--|^\/|\(\)$/.test(word))
    .map(spanOf);

  return inOrder([...inmost, ...words]);
}

/** Unmarked words of the same kind as a key: versions beside a version, and proper names beside a proper name. */
export function plainlyAlike(passage: Passage, shapes: readonly string[]): Span[] {
  const patterns = [
    ...(shapes.includes('number') ? [/(?<![\w.:#/-])v?\d+(?:\.\d+)*(?![\w-])/g] : []),
    ...(shapes.includes('capitalised')
      ? [/(?<![\w./-])(?!TODO|FIXME|README)[A-Z][a-z]*[A-Z][\w-]*(?![\w/]|\.\w)/g]
      : []),
  ];
  return patterns.flatMap((pattern) => [...passage.text.matchAll(pattern)].map(spanOf));
}

/** Whether a proper name goes on past `span`, as "Billing Platform" does in "Billing Platform Tools". */
export function continuesName(passage: Passage, span: Span): boolean {
  const isProper = /^[A-Z][a-z]+(?: [A-Z][a-z]+)+$/.test(passage.slice(span));
  return isProper && /^ (?!Team)[A-Z][a-z]+/.test(passage.text.slice(span.end, span.end + 20));
}

/** Sorts mentions by their place. Of two that overlap, the one that was listed first is kept. */
export function inOrder<Mention extends Span>(mentions: readonly Mention[]): Mention[] {
  const kept: Mention[] = [];

  for (const mention of mentions) {
    if (kept.length > MOST_MENTIONS) break;
    if (!kept.some((other) => overlaps(other, mention))) kept.push(mention);
  }
  return kept.sort((a, b) => a.start - b.start);
}

/** How a name is written. Names of one kind in one project are mostly written alike. */
export function shapeOf(name: string): string {
  const text = name.replace(/\(.*\)$/, '');

  if (isFilePath(text.replace(/:[\d-]+$/, ''))) return 'path';
  if (/^[-v]?[\d.,_]+$/.test(text)) return 'number';
  if (/^--?[a-z]/i.test(text)) return 'flag';
  if (/^[/@]/.test(text)) return text.slice(0, 1);
  if (/^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(text)) return 'constant';
  if (/[:/=]|\w\.\w/.test(text)) return `joined by ${/[:/=.]/.exec(text)?.[0] ?? ''}`;
  if (/^[A-Z]/.test(text)) return 'capitalised';
  return /[a-z][A-Z]|_/.test(text) ? 'identifier' : 'word';
}

/** Whether a name is written as one of `shapes` is. `PORT` is a constant beside `APP_PORT`, though it is one word. */
export function hasShape(name: string, shapes: readonly string[]): boolean {
  return shapes.includes(shapeOf(name)) || (shapes.includes('constant') && /^[A-Z]{3,}$/.test(name));
}

/** Extends a name's span over its qualifier and its brackets, so that `Router.match()` is one mention. */
export function withQualifier(passage: Passage, span: Span): Span {
  const qualifier = /(?:[\w$]+(?:\.|::|#))+$/.exec(textBefore(passage.text, span.start, 80));
  const call = passage.text.startsWith('()', span.end) ? 2 : 0;
  return { start: span.start - (qualifier?.[0].length ?? 0), end: span.end + call };
}
