import { sentencesOf, type Passage, type Span } from './passage.js';

/** Stands for a mention in the text around another, so that its own words are not taken for cues. */
export const MENTION = '§';
const FILLER = '\0';
/** No cue reaches further than this many characters. */
const REACH = 240;
/** How many lines above a list its introduction may stand. */
const MOST_LISTED_LINES = 60;

/** The brackets of a call hold no remark. */
const CALL = /(?<=\w)\(([^()\n]{1,200})\)/g;
const CLAUSE_BREAK = String.raw`[,;:()、|—–]| -{1,2} |\.\.\.`;
export const BULLET = /^\s*(?:[-+•>|]|\d{1,2}[.)](?!\d))\s*/;

/** The words around a span, in lower case and with no Markdown. */
export interface Context {
  sentence: Span;
  /** Within its sentence. */
  before: string;
  after: string;
  /** Within its clause. */
  clauseBefore: string;
  clauseAfter: string;
  /** Its clause, without the span itself. */
  clause: string;
  /** The words that introduce it: those before a colon, or the line above its list or code block. */
  lead: string;
  isInBrackets: boolean;
}

function masked(passage: Passage, mentions: readonly Span[]): string {
  const characters = passage.lower
    .replace(/^( *)\* /gm, '$1- ')
    .replaceAll('()', FILLER.repeat(2))
    .replace(CALL, ` $1${FILLER}`)
    .replace(/^ *```[^\n`]*$/gm, (fence) => FILLER.repeat(fence.length))
    .replace(/[*`"]|(?<![a-z\u00C0-\u04FF])'|'(?![a-z\u00C0-\u04FF])/g, FILLER)
    .split('');

  for (const { start, end } of mentions) {
    characters.fill(FILLER, start, end);
    characters[start] = MENTION;
  }
  return characters.join('');
}

/** Gives the context of each of an answer's mentions. */
export class Surroundings {
  readonly sentences: Span[];
  private readonly text: string;

  constructor(
    readonly passage: Passage,
    mentions: readonly Span[],
  ) {
    this.text = masked(passage, mentions);
    this.sentences = sentencesOf(this.text.replaceAll(FILLER, '*'));
  }

  between(start: number, end: number): string {
    return this.text.slice(start, end).replaceAll(FILLER, '').replace(/ +/g, ' ');
  }

  private sentenceAt(offset: number): Span {
    return this.sentences.find(({ end }) => offset < end) ?? { start: offset, end: offset };
  }

  clausesOf(text: string): string[] {
    const { words } = this.passage;
    return text.split(words.pattern('clause', () => `${CLAUSE_BREAK}|${words.source('turn')}`));
  }

  contextOf({ start, end }: Span): Context {
    const sentence = { start: this.sentenceAt(start).start, end: this.sentenceAt(end - 1).end };
    const before = this.between(Math.max(sentence.start, start - REACH), start).replace(BULLET, '');
    const after = this.between(end, Math.min(sentence.end, end + REACH)).replace(/[.!?。\s]+$/, '');
    const unbracketed = before.replace(/\([^()]*\)/g, '');
    const clauseBefore = this.clausesOf(unbracketed).at(-1) ?? '';
    const clauseAfter = this.clausesOf(after)[0] ?? '';

    return {
      sentence,
      before,
      after,
      clauseBefore,
      clauseAfter,
      clause: `${clauseBefore} ${clauseAfter}`,
      lead: /: *$/.test(unbracketed) ? unbracketed.replace(/: *$/, '') : this.lineAbove(start),
      isInBrackets: unbracketed.includes('('),
    };
  }

  /** The line that introduces the list, table or code block at `offset`, or a line that stands alone under it. */
  private lineAbove(offset: number): string {
    const block = this.passage
      .marksAround({ start: offset, end: offset })
      .find(({ mark }) => mark === 'block');
    const end = block?.start ?? offset;
    const lines = this.between(Math.max(0, end - MOST_LISTED_LINES * 100), end).split('\n');
    const own = lines.pop() ?? '';
    if (own.trim() !== '' && !BULLET.test(own)) return '';

    const isListed = (line: string) => BULLET.test(line) && !/: *$/.test(line);
    // A paragraph under a list is no part of it.
    const above = lines.findLast((line) => /[^\s§,]/.test(line) && !(isListed(line) && isListed(own))) ?? '';
    if (isListed(above)) return '';
    if (!/^ *#|: *$|^[^.!?。]{1,40}$/.test(above)) return '';

    const lastSentence = above.split(/[.!?] |。/).at(-1) ?? '';
    return lastSentence.replace(/^ *#+|\([^()]*\)|: *$/g, '');
  }
}
