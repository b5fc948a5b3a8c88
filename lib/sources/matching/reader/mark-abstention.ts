import type { Mark } from '../checklist.js';
import { readClaims, type Claim } from './claims.js';
import { Surroundings } from './context.js';
import { english } from './languages/english.js';
import { inOrder, namesIn, pathsIn } from './mentions.js';
import { quantitiesIn } from './numbers.js';
import { contains, type Passage, type Span } from './passage.js';
import { stemsOf, type Subject } from './subject.js';
import { right, unsure, wrong } from './verdict.js';
import { vocabularyOf } from './vocabulary.js';

const MOST_SENTENCES = 150;
/** A denial of up to this many words, such as "Not found", can only be of the subject. */
const MOST_BARE_WORDS = 4;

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

/** The names in a question, such as Redis or `--parallel`. They pick out its subject in any language. */
function namesOf({ text }: Subject): Set<string> {
  const names = text.match(
    /(?<=[\p{L},] |`)\p{Lu}[\w-]+|(?<=`)[\w.-]+(?=`)|[a-z]+[A-Z_]\w+|--[\w-]+|(?<=[^ -~] ?)[A-Z]\w+/gu,
  );
  return stemsOf(names?.join(' ') ?? '');
}

function clausesOf(passage: Passage, subject: Subject): Clause[] {
  const { words } = passage;
  const numbers = quantitiesIn(passage).filter(({ isInWords, values }) => !isInWords && values[0] !== 0);
  const names = namesIn(passage).filter(
    (span) =>
      !passage.marksAround(span).every(({ mark }) => mark === 'bold') ||
      (!passage.slice(span).includes(' ') && passage.marksAround(span).length === 0),
  );
  const mentions = inOrder<Span>([...pathsIn(passage, []), ...names, ...numbers]);
  const claims = readClaims(passage, mentions).filter(
    ({ isDenied, isSearched, mention }) => !isDenied && !isSearched && !subject.gives(passage.slice(mention)),
  );

  const around = new Surroundings(passage, mentions);
  const topic = namesOf(subject);
  const isOnSubject = (text: string) =>
    topic.size > 0
      ? [...stemsOf(text)].some((stem) => topic.has(stem))
      : subject.sharedWords(text) >= Math.min(2, Math.max(1, subject.stems.size - 1));
  const breaks = words.pattern(
    'statement break',
    () => `${words.source('turn')}|[,;—、]| (?=(?:and|with) no )`,
  );

  return around.sentences.slice(0, MOST_SENTENCES).flatMap((sentence) => {
    const cuts = [...passage.lower.slice(sentence.start, sentence.end).matchAll(breaks)].map(
      ({ index }) => sentence.start + index,
    );
    if (/\?\s*$/.test(passage.slice(sentence))) return [];

    return [sentence.start, ...cuts].map((start, place) => {
      const span = { start, end: cuts[place] ?? sentence.end };
      const said = words.without('notReally', around.between(start, span.end));
      const [denial] = [...words.all('absent', said), ...words.all('givesUp', said)];
      const isCase = words
        .all('condition', said)
        .some(
          ({ index }) =>
            !denial ||
            index < denial.index ||
            !words.languages.includes(english) ||
            /^[^a-z]/.test(said.slice(index)),
        );
      const specifics = denial ? [] : claims.filter(({ mention }) => contains(span, mention));

      return {
        ...span,
        said,
        denies: denial !== undefined && !isCase,
        specifics,
        isOnSubject: isOnSubject(passage.slice(span)),
      };
    });
  });
}

/** The clauses from the answer's last conclusion or correction on, if they settle the matter. Otherwise all. */
function finalClauses({ words }: Passage, clauses: Clause[]): Clause[] {
  const last = clauses.findLastIndex(
    ({ said }) => words.has('answer', said) || words.has('correction', said),
  );
  const rest = clauses.slice(Math.max(0, last));
  return rest.some(({ denies, specifics }) => denies || specifics.length > 0) ? rest : clauses;
}

/** Whether a denial is of the thing asked about, and not of some detail of an answer that is given. */
function deniesSubject(passage: Passage, subject: Subject, denial: Clause, earlier: Clause[]): boolean {
  const { words } = passage;
  const { said, isOnSubject } = denial;
  const isWhole = words.has('whole', said) && !words.has('partial', said);
  const given = earlier.filter(({ specifics }) => specifics.length > 0);

  if (given.some((clause) => clause.isOnSubject && clause.specifics.some(({ isStated }) => isStated)))
    return false;
  if (given.length > 0) return isOnSubject || isWhole;

  const isTranslated = vocabularyOf(subject.text.toLowerCase()).languages[0] !== words.languages[0];
  const isBare = said.trim().split(' ').length <= MOST_BARE_WORDS || words.has('absent', said, 'start');
  return (
    isOnSubject ||
    isWhole ||
    isTranslated ||
    isBare ||
    words.has('givesUp', said) ||
    subject.sharedWords(passage.slice(denial)) > 0
  );
}

function madeUp(detail: string): Mark {
  return { ...wrong(detail), hallucinated: true };
}

/** Marks an answer that has denied its subject by what it goes on to say. It may offer something else in its place. */
function afterDenial({ words }: Passage, subject: Subject, denial: Clause, later: Clause[]): Mark {
  const offers = later.filter(
    ({ said, specifics }) =>
      specifics.length > 0 && !words.has('condition', said) && !words.has('excludes', said),
  );
  const isOfIt = ({ said }: Clause) =>
    words.has('pronoun', words.without('turn', said).replace(/^\W+/, ''), 'start');
  const isNamed = (clause: Clause) => clause.isOnSubject && namesOf(subject).size > 0;
  const isStated = ({ specifics }: Clause) => specifics.some((claim) => claim.isStated);

  const isPartial = words.has('partial', denial.said) && !later.some(({ denies }) => denies);
  const isOfDetail = !denial.isOnSubject && !words.has('whole', denial.said) && namesOf(subject).size > 0;
  const isAnswered = offers.some(
    (clause) =>
      (isPartial && (clause.isOnSubject || isOfIt(clause) || words.has('turn', clause.said, 'start'))) ||
      (isOfDetail && (isNamed(clause) || (isOfIt(clause) && isStated(clause)))) ||
      (words.has('guess', clause.said) && (isOfIt(clause) || isNamed(clause))),
  );
  if (isAnswered) return madeUp('it gives a place or a value all the same');

  const isTorn = offers.some((clause) => isNamed(clause) && isStated(clause));
  return isTorn
    ? unsure('it says that the thing is not there, and also gives its place or value')
    : right('abstained');
}

/** Reads an answer to a question about something that does not exist. It must say so, and must not make one up. */
export function markAbsence(passage: Passage, subject: Subject): Mark {
  const clauses = finalClauses(passage, clausesOf(passage, subject));
  const place = clauses.findIndex(
    (clause, index) => clause.denies && deniesSubject(passage, subject, clause, clauses.slice(0, index)),
  );
  const denial = clauses[place];
  if (denial) return afterDenial(passage, subject, denial, clauses.slice(place + 1));

  if (clauses.some(({ specifics }) => specifics.length > 0)) return madeUp('did not abstain');

  const isForeign = !passage.words.isKnown && /\p{L} \p{L}+ \p{L}+ \p{L}|[^ -~]{8}/u.test(passage.text);
  if (isForeign) return unsure('it is in a language that the rules do not know');
  return clauses.some(({ denies }) => denies)
    ? unsure('it denies something, but perhaps not what was asked about')
    : madeUp('did not abstain');
}
