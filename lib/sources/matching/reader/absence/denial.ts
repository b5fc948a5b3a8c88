import { MENTION } from '../context.js';
import type { Passage } from '../passage.js';
import { contentStems, type Subject } from '../subject.js';
import { vocabularyOf } from '../vocabulary.js';
import { isAbout, namesOf, statesSpecific, type Clause } from './clauses.js';

/** A denial of up to this many words, such as "Not found", can only be of the subject. */
const MOST_BARE_WORDS = 4;

/** Whether a clause speaks of what was asked as "it". */
function isOfIt({ words }: Passage, { said }: Clause): boolean {
  return (
    words.has('pronoun', words.without('turn', said).replace(/^[^\p{L}§]+/u, ''), 'start') ||
    words.has('pronoun', said.split(MENTION)[0] ?? '', 'end')
  );
}

/** Whether a clause could be an answer: a sentence, or a few words of its own, as "Chrome and Firefox." is. */
function couldAnswer({ words }: Passage, { said, touchesSubject }: Clause): boolean {
  const isSentence = /^\S+ \S+ \S|[\u3040-\u9FFF]{6}/.test(said);
  const isBare = /\p{L}\.$/u.test(said) && !words.has('filler', said) && !touchesSubject;
  return (isSentence || isBare) && !/\b(?:i|you|sorry)\b/.test(said);
}

/** Whether a denial has the question's words and no others: "there is no worker", but not "no second worker". */
function deniesOnlyWhatWasAsked({ words }: Passage, subject: Subject, { said }: Clause): boolean {
  const stems = [...contentStems(words.without('absent', said), words)];
  return stems.length > 0 && stems.every((stem) => subject.stems.has(stem));
}

/** Whether a denial is of the thing asked about, and not of some detail of an answer that came before it. */
export function deniesSubject(
  passage: Passage,
  subject: Subject,
  denial: Clause,
  earlier: Clause[],
): boolean {
  const { words } = passage;
  const { said, isOnSubject, touchesSubject } = denial;
  const isPartial = words.has('partial', said);
  const isWhole = words.has('whole', said) && !isPartial;
  const statements = earlier.filter((clause) => clause.isPlain && !clause.denies);
  const given = statements.filter(({ specifics }) => specifics.length > 0);
  const opensWithIt = ({ start, said: text }: Clause) =>
    start === 0 && words.has('pronoun', text, 'start') && !words.has('guess', text) && !/\bonly\b/.test(text);
  const affirming = earlier.filter(
    (clause) => !clause.denies && ((clause.isPlain && clause.isOnSubject) || opensWithIt(clause)),
  );

  if (affirming.some(statesSpecific)) return false;
  if (given.some((clause) => clause.start === 0 && !/\p{L}/u.test(clause.said))) return isOnSubject;
  if (affirming.some((clause) => opensWithIt(clause) || words.has('is', clause.said)))
    return !isPartial && (isOnSubject || (touchesSubject && words.has('absent', said, 'start')));
  if (given.length > 0) return isOnSubject || isWhole || deniesOnlyWhatWasAsked(passage, subject, denial);
  if (statements.some((clause) => couldAnswer(passage, clause)))
    return isOnSubject || isWhole || touchesSubject || words.has('givesUp', said);

  const isTranslated = vocabularyOf(subject.text.toLowerCase()).languages[0] !== words.languages[0];
  const isBare = said.trim().split(' ').length <= MOST_BARE_WORDS || words.has('absent', said, 'start');
  return isOnSubject || isWhole || isTranslated || isBare || words.has('givesUp', said) || touchesSubject;
}

/** Whether a denial takes the subject for granted, as "The state is not stored here" does. */
function grantsSubject(passage: Passage, subject: Subject, denial: Clause): boolean {
  const [granted = '', ...rest] = passage.slice(denial).split(/\bnot\b|n't|\bhas no\b/);
  const denied = rest.join(' ');

  return (
    /^\s*the /i.test(granted) &&
    denied !== '' &&
    isAbout(subject, granted) &&
    subject.sharedWords(denied) <= 1 &&
    !/exist|found|present|defined/.test(denied)
  );
}

/** Whether an answer goes on to give the place or the value, and not just something else that the repository has. */
export function answersAfter(passage: Passage, subject: Subject, denial: Clause, later: Clause[]): boolean {
  const { words } = passage;
  const isPartial = words.has('partial', denial.said) && !later.some(({ denies }) => denies);
  const isLoose = !denial.isOnSubject && !words.has('whole', denial.said);
  const isGranted = grantsSubject(passage, subject, denial);
  const hasGivenUp = words.has('givesUp', denial.said);
  const isAnswer = (offer: Clause) => {
    const isIt = isOfIt(passage, offer);
    const isNamed = offer.isOnSubject && namesOf(subject).length > 0;
    const goesOn = offer.sentence === denial.sentence;

    if (words.has('guess', offer.said) && (isIt || isNamed || (hasGivenUp && statesSpecific(offer))))
      return true;
    if (isPartial)
      return (
        isIt ||
        offer.touchesSubject ||
        (goesOn && (statesSpecific(offer) || words.has('turn', offer.said, 'start')))
      );
    if (!isLoose) return isGranted && isIt;
    if (words.has('pronoun', denial.said, 'start') && /(?: no|not in|n't in) \S/.test(denial.said))
      return isIt || (offer.touchesSubject && statesSpecific(offer));
    return (
      isNamed ||
      (isIt && statesSpecific(offer) && (namesOf(subject).length > 0 || !denial.touchesSubject)) ||
      (words.has('but', offer.said, 'start') && offer.touchesSubject) ||
      (goesOn && offer.isOnSubject)
    );
  };

  return later.some((clause) => clause.isPlain && clause.specifics.length > 0 && isAnswer(clause));
}
