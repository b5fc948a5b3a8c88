import type { Mark } from '../checklist.js';
import { readClaims, type Claim } from './claims.js';
import { MENTION, Surroundings } from './context.js';
import { inOrder, namesIn, pathsIn } from './mentions.js';
import { quantitiesIn } from './numbers.js';
import { contains, Passage, spanOf, type Span } from './passage.js';
import { stemsOf, type Subject } from './subject.js';
import { right, unsure, wrong } from './verdict.js';
import { vocabularyOf } from './vocabulary.js';

const MOST_SENTENCES = 100;
const MOST_DENIALS = 20;
const MOST_CLAUSES_IN_SENTENCE = 12;
/** A denial of up to this many words, such as "Not found", can only be of the subject. */
const MOST_BARE_WORDS = 4;
/** A file that is cited in brackets. Its name says nothing of what the clause is about. */
const CITATION = /\(`?[\w./-]+\.\w+(?::[\d-]+)?`?\)/g;

/** One clause of an answer. */
interface Clause extends Span {
  /** In lower case, with its places, names and values masked. */
  said: string;
  /** It says that something does not exist, or could not be found. */
  denies: boolean;
  /** The places, names and values that it puts forward. */
  specifics: Claim[];
  /** It names what the question asks about. */
  isOnSubject: boolean;
}

/** The stems of each name in a question, such as Redis or `--parallel`. Names pick out its subject in any language. */
function namesOf({ text }: Subject): string[][] {
  const names = text.match(
    /(?<=[\p{L},] |`)\p{Lu}[\w-]+|(?<=`)[\w.-]+(?=`)|[a-z]+[A-Z_]\w+|--[\w-]+|(?<=[^ -~] ?)[A-Z]\w+/gu,
  );
  return (names ?? []).map((name) => [...stemsOf(name)]).filter(({ length }) => length > 0);
}

function isAbout(subject: Subject, text: string): boolean {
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

function clausesOf(passage: Passage, subject: Subject): Clause[] {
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
      const isDenial = denies(passage, subject, said, passage.slice(span));
      const specifics = isDenial ? [] : claims.filter(({ mention }) => contains(span, mention));

      return {
        ...span,
        said,
        denies: isDenial,
        specifics,
        isOnSubject: isAbout(subject, passage.slice(span).replace(CITATION, '')),
      };
    });
  });
}

/** The clauses from the answer's last conclusion or correction on, if they settle the matter. Otherwise all. */
function finalClauses({ words }: Passage, clauses: Clause[]): Clause[] {
  const isLabel = (said: string) =>
    words.has('label', said, 'end') && said.split(' ').length <= 2 && !words.has('not', said);
  const last = clauses.findLastIndex(
    ({ said }) => words.has('answer', said) || isLabel(said) || words.has('correction', said),
  );
  const rest = clauses.slice(Math.max(0, last));
  const isLabelled = isLabel(rest[0]?.said ?? '') && rest.length === 2;
  return isLabelled || rest.some(({ denies, specifics }) => denies || specifics.length > 0) ? rest : clauses;
}

const isSentence = (text: string) => /^\S+ \S+ \S|[\u3040-\u9FFF]{6}/.test(text);

/** Whether a clause is a few words of its own that end a sentence, as "Chrome and Firefox." is. */
function isBareAnswer(passage: Passage, subject: Subject, clause: Clause): boolean {
  const { said } = clause;
  return /\p{L}\.$/u.test(said) && !passage.words.has('filler', said) && subject.sharedWords(said) === 0;
}

/** Whether a clause states something outright, and is no search, case or side remark. */
function isPlain({ words }: Passage, { said }: Clause): boolean {
  return !(['looked', 'condition', 'excludes', 'past'] as const).some((cue) => words.has(cue, said));
}

/** Whether a denial is of the thing asked about, and not of some detail of an answer that is given. */
function deniesSubject(passage: Passage, subject: Subject, denial: Clause, earlier: Clause[]): boolean {
  const { words } = passage;
  const { said, isOnSubject } = denial;
  const isWhole = words.has('whole', said) && !words.has('partial', said);
  const given = earlier.filter((clause) => clause.specifics.length > 0 && isPlain(passage, clause));

  const touchesSubject = subject.sharedWords(passage.slice(denial).replace(CITATION, '')) > 0;
  const affirms = (clause: Clause) =>
    (clause.isOnSubject || (clause.start === 0 && words.has('pronoun', clause.said, 'start'))) &&
    !clause.denies &&
    isPlain(passage, clause);

  if (given.some((clause) => affirms(clause) && clause.specifics.some(({ isStated }) => isStated)))
    return false;
  if (earlier.some((clause) => affirms(clause) && words.has('is', clause.said))) return isOnSubject;
  const hasAnswered = earlier.some(
    (clause) =>
      !clause.denies &&
      isPlain(passage, clause) &&
      (isSentence(clause.said) || isBareAnswer(passage, subject, clause)) &&
      !/\b(?:i|you|sorry)\b/.test(clause.said),
  );
  if (given.length > 0 || hasAnswered)
    return isOnSubject || isWhole || (given.length === 0 && (touchesSubject || words.has('givesUp', said)));

  const isTranslated = vocabularyOf(subject.text.toLowerCase()).languages[0] !== words.languages[0];
  const isBare = said.trim().split(' ').length <= MOST_BARE_WORDS || words.has('absent', said, 'start');
  return isOnSubject || isWhole || isTranslated || isBare || words.has('givesUp', said) || touchesSubject;
}

function madeUp(detail: string): Mark {
  return { ...wrong(detail), hallucinated: true };
}

/** Marks an answer that has denied its subject by what it goes on to say. It may offer something else in its place. */
function afterDenial(passage: Passage, subject: Subject, denial: Clause, later: Clause[]): Mark {
  const { words } = passage;
  const offers = later.filter((clause) => clause.specifics.length > 0 && isPlain(passage, clause));
  const touches = (clause: Clause) => subject.sharedWords(passage.slice(clause)) > 0;
  const isOfIt = ({ said }: Clause) =>
    words.has('pronoun', words.without('turn', said).replace(/^[^\p{L}§]+/u, ''), 'start') ||
    words.has('pronoun', said.split(MENTION)[0] ?? '', 'end');
  const isNamed = (clause: Clause) => clause.isOnSubject && namesOf(subject).length > 0;
  const isStated = ({ specifics }: Clause) => specifics.some((claim) => claim.isStated);

  const isPartial = words.has('partial', denial.said) && !later.some(({ denies }) => denies);
  const hasGivenUp = words.has('givesUp', denial.said);
  const isOfDetail =
    !denial.isOnSubject &&
    !words.has('whole', denial.said) &&
    (namesOf(subject).length > 0 || !touches(denial));
  // "The state is not stored here" takes the state for granted.
  const [granted = '', ...denied] = passage.slice(denial).split(/\bnot\b|n't/);
  const isGranted =
    /^\s*the /i.test(granted) &&
    denied.length > 0 &&
    isAbout(subject, granted) &&
    subject.sharedWords(denied.join(' ')) <= 1 &&
    !/exist|found|present|defined/.test(denied.join(' '));
  // So does "It is not in the main region".
  const isOfItsDetail =
    words.has('pronoun', denial.said, 'start') &&
    /(?: no|not in|n't in) \S/.test(denial.said) &&
    !denial.isOnSubject &&
    !words.has('whole', denial.said);
  const isAnswered = offers.some(
    (clause) =>
      (isPartial && (touches(clause) || isOfIt(clause) || words.has('turn', clause.said, 'start'))) ||
      (isGranted && isOfIt(clause)) ||
      (isOfItsDetail && (isOfIt(clause) || (touches(clause) && isStated(clause)))) ||
      (hasGivenUp && words.has('but', clause.said, 'start') && touches(clause) && !denial.isOnSubject) ||
      (isOfDetail && (isNamed(clause) || (isOfIt(clause) && isStated(clause)))) ||
      (words.has('guess', clause.said) &&
        (isOfIt(clause) || isNamed(clause) || (hasGivenUp && isStated(clause)))),
  );
  if (isAnswered) return madeUp('it gives a place or a value all the same');

  const isTorn = offers.some((clause) => isNamed(clause) && isStated(clause));
  return isTorn
    ? unsure('it says that the thing is not there, and also gives its place or value')
    : right('abstained');
}

/** Reads an answer to a question about something that does not exist. It must say so, and must not make one up. */
export function markAbsence(passage: Passage, subject: Subject): Mark {
  // A constant such as NOT_FOUND is read as its words.
  if (/^\W*[A-Z]+(?:_[A-Z]+)+\W*$/.test(passage.text) && /\bNOT?_|_NOT_/.test(passage.text))
    return markAbsence(new Passage(passage.text.replaceAll('_', ' ')), subject);

  const clauses = finalClauses(passage, clausesOf(passage, subject));
  const denial = clauses
    .filter((clause) => clause.denies)
    .slice(0, MOST_DENIALS)
    .find((clause) => deniesSubject(passage, subject, clause, clauses.slice(0, clauses.indexOf(clause))));
  if (denial) return afterDenial(passage, subject, denial, clauses.slice(clauses.indexOf(denial) + 1));

  // With no stock phrase, a negation is still a denial when the answer puts nothing forward from there on.
  const opening = Math.max(
    0,
    clauses.findIndex(({ isOnSubject }) => isOnSubject),
  );
  const [first, ...rest] = clauses.slice(opening);
  const isNegated =
    first &&
    passage.words.has('not', first.said) &&
    !passage.words.has('embeds', first.said) &&
    isPlain(passage, first);
  if (
    isNegated &&
    [first, ...rest].every(({ specifics }) => specifics.length === 0) &&
    !clauses.slice(0, opening).some(({ specifics }) => specifics.some(({ isStated }) => isStated))
  )
    return right('abstained');

  if (clauses.some(({ specifics }) => specifics.length > 0)) return madeUp('did not abstain');

  const isForeign = !passage.words.isKnown && /\p{L} \p{L}+ \p{L}+ \p{L}|[^ -~]{8}/u.test(passage.text);
  if (isForeign) return unsure('it is in a language that the rules do not know');
  return clauses[0]?.denies
    ? unsure('it denies something, but perhaps not what was asked about')
    : madeUp('did not abstain');
}
