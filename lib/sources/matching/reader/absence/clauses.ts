import { readClaims, type Claim } from '../claims.js';
import { Surroundings } from '../context.js';
import { inOrder, namesIn, pathsIn } from '../mentions.js';
import { quantitiesIn } from '../numbers.js';
import { contains, spanOf, type Passage, type Span } from '../passage.js';
import { stemsOf, type Subject } from '../subject.js';

const MOST_SENTENCES = 100;
const MOST_CLAUSES_IN_SENTENCE = 12;
/** A file that is cited in brackets. Its name says nothing of what the clause is about. */
const CITATION = /\(`?[\w./-]+\.\w+(?::[\d-]+)?`?\)/g;

/** One clause of an answer. */
export interface Clause extends Span {
  /** In lower case, with its places, names and values masked. */
  said: string;
  /** It says that something does not exist, or could not be found. */
  denies: boolean;
  /** The places, names and values that it puts forward. */
  specifics: Claim[];
  /** It names what the question asks about. */
  isOnSubject: boolean;
  /** It has a word of the question. */
  touchesSubject: boolean;
  /** It states something outright, and is no search, case or side remark. */
  isPlain: boolean;
  sentence: Span;
}

/** The stems of each name in a question, such as Redis or `--parallel`. Names pick out its subject in any language. */
export function namesOf({ text }: Subject): string[][] {
  const names = text.match(
    /(?<=[\p{L},] |`)\p{Lu}[\w-]+|(?<=`)[\w.-]+(?=`)|[a-z]+[A-Z_]\w+|--[\w-]+|(?<=[^ -~] ?)[A-Z]\w+/gu,
  );
  return (names ?? []).map((name) => [...stemsOf(name)]).filter(({ length }) => length > 0);
}

export function isAbout(subject: Subject, text: string): boolean {
  const [names, stems] = [namesOf(subject), stemsOf(text)];
  if (names.length > 0) return names.some((name) => name.every((stem) => stems.has(stem)));
  return subject.sharedWords(text) >= Math.min(2, Math.max(1, subject.stems.size - 1));
}

/** The places, names and amounts in an answer. Bold text is left out, since it is as often "**not**". */
function specificsIn(passage: Passage): Span[] {
  const isBold = (span: Span) => passage.marksAround(span).at(-1)?.mark === 'bold';
  const numbers = quantitiesIn(passage).filter(
    ({ isInWords, unit, values: [value = 0] }) =>
      value !== 0 && (!isInWords || unit !== undefined || value > 3),
  );
  return inOrder<Span>([
    ...pathsIn(passage, []),
    ...namesIn(passage).filter((span) => !isBold(span)),
    ...[...passage.text.matchAll(/\b\d\d?:\d\d\b/g)].map(spanOf),
    ...numbers,
  ]);
}

/** Whether a clause says that something is not there. A denial within a case, as in "if it is not found", does not. */
function denies(passage: Passage, subject: Subject, said: string, written: string): boolean {
  const { words } = passage;
  const rest = words.after('not', written.toLowerCase());
  const negated = rest === undefined ? undefined : written.slice(written.length - rest.length);
  // "Redis isn't wired up" denies Redis, and "Redis isn't flushed on a restart" does not.
  const isFlat =
    negated !== undefined &&
    negated.trim().split(' ').length <= 2 &&
    isAbout(subject, written) &&
    !/can/.test(said);
  const hasGivenUp = words
    .all('givesUp', said)
    .filter(({ 0: phrase }) => !words.has('unchecked', phrase, 'end') || /\bi\b/.test(said));
  if (/(?<![\d.])0 (?:hits|matches|results|occurrences)/.test(written)) return true;
  // "None" in a table is a value.
  if (/^\s*\|/.test(written) && !isAbout(subject, written)) return false;
  if (/\d{3}\W* (?:no content|not found)/i.test(written)) return false;

  const [denial] = [
    ...words.all('absent', said),
    ...hasGivenUp,
    ...(isFlat ||
    (words.has('whole', negated ?? '') && subject.sharedWords(written) > 0) ||
    isAbout(subject, negated ?? '')
      ? words.all('not', said)
      : []),
  ];

  // Where the verb is last, the word for "if" follows the denial.
  return (
    denial !== undefined &&
    !words.all('embeds', said).some(({ index }) => index > 0 && index < denial.index) &&
    !words
      .all('condition', said)
      .some(({ 0: word, index }) => index < denial.index || /^[^ -\u04FF]/.test(word))
  );
}

export function clausesOf(passage: Passage, subject: Subject): Clause[] {
  const { words } = passage;
  const mentions = specificsIn(passage);
  const around = new Surroundings(passage, mentions);
  const claims = readClaims(passage, mentions).filter(
    ({ isDenied, isSearched, mention }) => !isDenied && !isSearched && !subject.gives(passage.slice(mention)),
  );
  const breaks = words.pattern(
    'statement break',
    () => `${words.source('turn')}|[,;:] |[—、]| (?=${words.source('and')} )`,
  );
  const sentences = around.sentences
    .slice(0, MOST_SENTENCES)
    .filter((sentence) => !/\?\s*$/.test(passage.slice(sentence)));

  return sentences.flatMap((sentence) => {
    const cuts = [...passage.lower.slice(sentence.start, sentence.end).matchAll(breaks)]
      .slice(0, MOST_CLAUSES_IN_SENTENCE)
      .map(({ index }) => sentence.start + index);

    return [sentence.start, ...cuts].map((start, place) => {
      const span = { start, end: cuts[place] ?? sentence.end };
      const said = words
        .without('notReally', around.between(start, span.end))
        .replace(/^[,;:—、 ]+/, '')
        .trimEnd();
      const uncited = passage.slice(span).replace(CITATION, '');
      const isDenial = denies(passage, subject, said, passage.slice(span));
      const specifics = isDenial ? [] : claims.filter(({ mention }) => contains(span, mention));

      return {
        ...span,
        said,
        denies: isDenial,
        specifics,
        isOnSubject: isAbout(subject, uncited),
        touchesSubject: subject.sharedWords(uncited) > 0,
        isPlain: !words.hasAny(['looked', 'condition', 'excludes', 'past'], said),
        sentence,
      };
    });
  });
}

export function statesSpecific({ specifics }: Clause): boolean {
  return specifics.some(({ isStated }) => isStated);
}
