import { normalText } from '../answer-text.js';
import { vocabularyOf, type Vocabulary } from './vocabulary.js';

/** The most characters of an answer that the reader takes in. It bounds the time that any answer can cost. */
export const MOST_READ_CHARACTERS = 20_000;
/** How much of a text decides its language. */
const SAMPLE_CHARACTERS = 2000;

export interface Span {
  start: number;
  end: number;
}

/** Text that the writer set apart. The span is that of the text inside the marks. */
export interface MarkedSpan extends Span {
  mark: 'code' | 'block' | 'quote' | 'bold';
}

const MARKED: [MarkedSpan['mark'], RegExp][] = [
  ['block', /^ *```[^\n`]*\n([^]*?)\n *```/dgm],
  ['code', /(?<!`)`{1,3}([^`\n]{1,400})`{1,3}/dg],
  ['bold', /\*\*([^*\n]{1,400})\*\*/dg],
  ['quote', /"([^"\n]{1,400})"/dg],
  ['quote', /(?<![a-zA-Z\d\u00C0-\u04FF])'((?:[^'\n]|(?<=\w)'(?=\w)){1,400})'(?![a-zA-Z\d])/dg],
];

const LINK = /\[([^[\]\n]{1,200})\]\(([^()\s]{1,400})\)/g;
/** Only with a space inside, since `_name_` may be a name. */
const ITALIC = /(?<![\w`])_([^_\s][^_\s]{0,40} [^_\n]{1,400})_(?!\w)/g;
const STRUCK_OUT = /~~[^~\n]{1,200}~~/g;

const SENTENCE_END =
  /\n|(?<!\b(?:e\.g|i\.e|vs|cf|approx|z\. ?b|z|p\. ?ej|bzw)|^ *\d{1,2})[.!?]+(?=["'*`)]*(?:\s|$))|。|[!?](?=[^ -~])/gim;

/** A link to a file keeps the file's whole path. Any other stands for its text. */
function linkText(_link: string, text: string, target: string): string {
  const name = text.replace(/`|:\d.*/g, '');
  if (target.includes('://')) return text;
  if (target.replace(/[#:].*/, '').endsWith(`/${name}`)) return target;
  return /\w\.\w/.test(text) ? text : `${text} (${target})`;
}

function markedSpans(text: string): MarkedSpan[] {
  const spans = MARKED.flatMap(([mark, pattern]) =>
    [...text.matchAll(pattern)].map((match) => {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      return { start, end, mark };
    }),
  );
  return spans.sort((a, b) => a.start - b.start || b.end - a.end);
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function spanOf(match: RegExpExecArray): Span {
  return { start: match.index, end: match.index + match[0].length };
}

/** Up to `length` characters of a text, ending at `offset`. */
export function textBefore(text: string, offset: number, length: number): string {
  return text.slice(Math.max(0, offset - length), offset);
}

/** An answer as the reader sees it: its text, what the writer set apart, and its language. */
export class Passage {
  readonly text: string;
  /** Has the same offsets as `text`. */
  readonly lower: string;
  readonly marked: MarkedSpan[];
  readonly words: Vocabulary;
  /** The answer was too long, and only its start and its end were read. */
  readonly isCut: boolean;

  constructor(raw: string) {
    const half = MOST_READ_CHARACTERS / 2;
    this.isCut = raw.length > MOST_READ_CHARACTERS;

    const read = this.isCut ? `${raw.slice(0, half)}\n\n${raw.slice(-half)}` : raw;
    this.text = normalText(read).replace(STRUCK_OUT, '').replace(ITALIC, '$1').replace(LINK, linkText).trim();
    this.lower = this.text.toLowerCase();
    this.marked = markedSpans(this.text);
    this.words = vocabularyOf(
      this.lower.replace(/```[^]*?```|`[^`\n]*`|"[^"\n]*"/g, ' ').slice(0, SAMPLE_CHARACTERS),
    );
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** The marks around a span, outermost first. */
  marksAround(span: Span): MarkedSpan[] {
    return this.marked.filter((marked) => contains(marked, span));
  }
}

/** The sentences and lines of a text, in order. Together they cover it. */
export function sentencesOf(text: string): Span[] {
  const ends = [...text.matchAll(SENTENCE_END)].map((match) => spanOf(match).end);
  return [...ends, text.length].map((end, index) => ({ start: ends[index - 1] ?? 0, end }));
}
