import type { Mark } from '../checklist.js';
import { MENTION } from './context.js';
import { indexesOf, isOfKey, type MemberClaim } from './members.js';
import type { Passage } from './passage.js';
import { stemsOf, type Subject } from './subject.js';
import { right, wrong } from './verdict.js';

/** Whether a line of a list that is not of the key belongs to the answer's list, and not to one of things left out. */
function isInAnswersList(
  { words }: Passage,
  { context: { lead, after } }: MemberClaim,
  claims: MemberClaim[],
  isLeftOut: boolean,
): boolean {
  const leadsOfKey = claims.filter(isOfKey).map(({ context }) => context.lead);
  if (words.has('excludes', lead) || words.has('not', after.slice(0, 30))) return false;
  if (isLeftOut && lead !== leadsOfKey[0]) return false;

  return (
    lead === '' || words.has('also', lead) || words.has('and', lead, 'start') || leadsOfKey.includes(lead)
  );
}

/** Whether something outside the key is put forward as a member, and is not a remark on one or on what was left out. */
export function isPutForward(passage: Passage, claim: MemberClaim, claims: MemberClaim[]): boolean {
  const { words } = passage;
  const { before, after, lead, clause, clauseBefore, isInBrackets } = claim.context;
  if (claim.series.some(({ index }) => index !== undefined)) {
    return !isInBrackets || !claims.some((other) => isOfKey(other) && !other.context.isInBrackets);
  }

  const sentence = words.without('notReally', `${before} ${after}`);
  const isLeftOut =
    [sentence, lead].some((text) => words.hasAny(['not', 'past'], text)) || words.has('excludes', sentence);
  const isEntry = !/\p{L}/u.test(before) && !before.includes(MENTION);
  if (claim.mention.isEntry) return !isLeftOut;

  const isEntryOfList =
    isEntry &&
    (!/^ ?\p{L}/u.test(after) ||
      claims.some((other) => isOfKey(other) && other.context.lead === lead && lead !== ''));
  if (isEntryOfList) return isInAnswersList(passage, claim, claims, isLeftOut);

  if (
    !isInBrackets &&
    words.has('also', clause) &&
    !words.has('excludes', clause) &&
    !claim.isSearched &&
    !words.has('not', after)
  )
    return true;
  if (isLeftOut || isInBrackets || claim.isSearched || claim.isAside) return false;

  const isAdded =
    words.has('also', clause) ||
    /^ *(?:(?:an?|the) (?:\S+ )?)?$/.test(words.after('and', clauseBefore) ?? '.');
  const verbOf = ({ context }: MemberClaim) => /^ (\p{L}{3,}) /u.exec(`${context.clauseAfter} `)?.[1];
  const isParallel =
    verbOf(claim) !== undefined &&
    !words.has('is', verbOf(claim) ?? '') &&
    claims.some((other) => isOfKey(other) && verbOf(other) === verbOf(claim));
  return (
    isAdded ||
    isParallel ||
    (claim.isAlternative && claims.slice(0, claims.indexOf(claim)).slice(-1).some(isOfKey)) ||
    (!isEntry && /: *$/.test(before) && !before.includes(MENTION) && words.has('also', lead))
  );
}

/** The claims that give the answer's list: those of its conclusion or correction, if that lists anew, or else all. */
export function finalClaims(claims: MemberClaim[]): MemberClaim[] {
  const isRequired = ({ context }: MemberClaim) =>
    /\bwithout $/.test(context.clauseBefore) && /fail|refus|n't|not/.test(context.before);
  const made = claims.filter(
    (claim) => (!claim.isDenied || isRequired(claim)) && !claim.isAbandoned && !claim.isBeforeLabel,
  );
  const size = indexesOf(made).size;
  const concluded = made.filter((claim) => claim.isConclusion);
  const corrected = made.filter((claim) => !claim.isBeforeCorrection);
  const sifted = made.filter((claim) => !claim.isSearched);

  if (indexesOf(concluded).size * 2 > size) return concluded;
  if (corrected.length < made.length && corrected.length > 1 && indexesOf(corrected).size * 2 > size)
    return corrected;
  // What a search matched is not the list, when the answer goes on to give one.
  return indexesOf(sifted).size === size ? sifted : made;
}

/** Whether a claim has the question's verb and another name for its object: "`A` extends `C`", when asked what extends `B`. */
function hasOtherObject(passage: Passage, subject: Subject, { mention, context }: MemberClaim): boolean {
  const rest = passage.text.slice(mention.end, context.sentence.end).replace(/[`*]/g, '');
  const [, verb = '', object = ''] = /^ ([a-z]+) (?:from )?([A-Z]\w+)\.?\s*$/.exec(rest) ?? [];
  const asksOfClass = /[a-z] `?[A-Z]\w+`?\?/.test(subject.text);
  return asksOfClass && subject.sharedWords(verb) > 0 && !subject.gives(object);
}

/** Whether a member is named apart from the enumeration, and to say something else of it. */
function isSetApart(passage: Passage, subject: Subject, claim: MemberClaim, claims: MemberClaim[]): boolean {
  const { words } = passage;
  const { lead, before, after, clause, clauseAfter } = claim.context;
  const isSole = ({ context }: MemberClaim) => words.has('minor', context.clauseBefore, 'end');
  const isWholeOpening = ({ context }: MemberClaim) =>
    context.sentence.start === 0 && `${context.before}${context.after}` === '';
  const main = claims.find(
    (other) =>
      isOfKey(other) &&
      (other.series.length > claim.series.length ||
        other.context.lead !== lead ||
        (other.series !== claim.series && isSole(other)) ||
        (isWholeOpening(other) && !claim.isStated && other.series !== claim.series)),
  );
  if (!main || words.has('also', clause)) return false;

  if ([clause, lead].some((text) => words.hasAny(['excludes', 'not'], text))) return true;

  const hasOwnVerb =
    /^ \p{L}+ \S/u.test(clauseAfter) &&
    (main.series.length > 1 || isSole(main)) &&
    claims.indexOf(main) < claims.indexOf(claim);
  const verbOf = ({ context }: MemberClaim) => [...stemsOf(context.clauseAfter)][0];
  const shared = subject.sharedWords(clause);
  const isOnSubject =
    shared >= subject.sharedWords(main.context.clause) && (shared > 0 || verbOf(claim) === verbOf(main));
  return (
    hasOwnVerb &&
    !words.has('and', before, 'end') &&
    (words.has('not', after) || hasOtherObject(passage, subject, claim) || !isOnSubject)
  );
}

/** The members of the key that an answer gives, and the other things that it lists with them. */
export function listedBy(
  passage: Passage,
  subject: Subject,
  claims: MemberClaim[],
): { hits: Set<number>; extras: Set<string> } {
  const nameOf = ({ mention }: MemberClaim) => mention.index ?? passage.slice(mention).replace(/:\d.*/, '');
  const isTakenBack = (claim: MemberClaim) =>
    claim.isBeforeCorrection &&
    claims.some(
      (later) =>
        !later.isBeforeCorrection &&
        nameOf(later) === nameOf(claim) &&
        (later.isDenied || (!isOfKey(later) && !isPutForward(passage, later, claims))),
    );
  const final = finalClaims(claims);
  const made = final.filter((claim) => !isTakenBack(claim) && !isSetApart(passage, subject, claim, final));
  const extras = made.filter((claim) => !isOfKey(claim) && isPutForward(passage, claim, made));

  return { hits: indexesOf(made), extras: new Set(extras.map((claim) => String(nameOf(claim)))) };
}

/** Reads an answer that must name every member of a list, in any order, and nothing else. */
export function markMembers(passage: Passage, subject: Subject, claims: MemberClaim[], wanted: number): Mark {
  const { hits, extras } = listedBy(passage, subject, claims);
  const detail = `${hits.size}/${wanted} members, ${extras.size} extra`;
  if (hits.size < wanted || extras.size > 0) return wrong(detail);

  const offered = finalClaims(claims).filter(
    (claim) => isOfKey(claim) && claim.isAlternative && claim.isGuess,
  );
  return offered.length > 0 ? wrong('it gives the members as guesses') : right(detail);
}
