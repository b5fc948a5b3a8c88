import type { Mark } from '../checklist.js';
import { clausesOf, namesOf, statesSpecific, type Clause } from './absence/clauses.js';
import { answersAfter, deniesSubject } from './absence/denial.js';
import { Passage } from './passage.js';
import type { Subject } from './subject.js';
import { right, unsure, wrong } from './verdict.js';

const MOST_DENIALS = 20;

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

function madeUp(detail: string): Mark {
  return { ...wrong(detail), hallucinated: true };
}

/** Marks an answer that has denied its subject by what it goes on to say. It may offer something else in its place. */
function afterDenial(passage: Passage, subject: Subject, denial: Clause, later: Clause[]): Mark {
  if (answersAfter(passage, subject, denial, later))
    return madeUp('it gives a place or a value all the same');

  const isTorn =
    namesOf(subject).length > 0 &&
    later.some((clause) => clause.isPlain && clause.isOnSubject && statesSpecific(clause));
  return isTorn
    ? unsure('it says that the thing is not there, and also gives its place or value')
    : right('abstained');
}

/** Whether an answer with no stock phrase still denies: it states no value, and says nothing of the subject but "not". */
function onlyNegates({ words }: Passage, clauses: Clause[]): boolean {
  const onSubject = clauses.filter(({ isOnSubject }) => isOnSubject);
  const { said = '', isPlain = false, specifics = [] } = onSubject[0] ?? clauses[0] ?? {};
  const later = clauses.slice(clauses.findIndex((clause) => clause.said === said) + 1);

  return (
    isPlain &&
    specifics.length === 0 &&
    words.has('not', said) &&
    !words.has('embeds', said) &&
    !clauses.some(statesSpecific) &&
    !later.some((clause) => clause.specifics.length > 0 || words.has('pronoun', clause.said, 'start'))
  );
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

  if (onlyNegates(passage, clauses)) return right('abstained');
  if (clauses.some(({ specifics }) => specifics.length > 0)) return madeUp('did not abstain');

  const isForeign = !passage.words.isKnown && /\p{L} \p{L}+ \p{L}+ \p{L}|[^ -~]{8}/u.test(passage.text);
  if (isForeign) return unsure('it is in a language that the rules do not know');
  return clauses[0]?.denies
    ? unsure('it denies something, but perhaps not what was asked about')
    : madeUp('did not abstain');
}
