import type { Mark } from '../checklist.js';
import { readClaims, type Claim } from './claims.js';
import { contains, type Passage } from './passage.js';
import { contentStems, type Subject } from './subject.js';
import { right, unsure, wrong } from './verdict.js';
import { ranked, type Weighable } from './weight.js';

/** Something in an answer that could be its answer to a question that has one. */
export interface Candidate extends Weighable {
  isKey: boolean;
  /** It is of a kind that is often mere context, so it counts only where it is stated or offered as an alternative. */
  needsStating?: boolean;
  /** Why a rule cannot tell whether it is the key. */
  doubt?: string;
}

/** Another answer must outweigh the expected one by this much for the rules to call it wrong. */
const CLEAR_LEAD = 0.25;
/** A first sentence of up to four plain words. */
const BARE_OPENING = /^[A-Z][\w-]*(?: [\p{L}\d-]+){0,3}(?:\. |。)/u;

/** Begins the detail of a mark for an answer that gives something other than the key. */
const OTHER_ANSWER = 'it answers';

export function givesOtherAnswer(mark: Mark): boolean {
  return mark.grade_detail.startsWith(OTHER_ANSWER);
}

/** The claims that still stand at the answer's end. A correction that gives a new answer takes back those before it. */
function claimsThatStand(passage: Passage, subject: Subject, claims: Claim<Candidate>[]): Claim<Candidate>[] {
  const counts = (claim: Claim<Candidate>, index: number) =>
    !claim.mention.needsStating || claim.isStated || claim.isAlternative || claims[index + 1]?.isAlternative;
  const isDisputed = ({ isReported, context }: Claim) =>
    isReported &&
    !subject.asksOfDocument &&
    /\b(?:but|yet|although|though|however)\b/.test(`${context.before} ${context.after}`);
  // An answer that opens with "You can pass 5" is giving that as its answer.
  const isBesideThePoint = ({ isUnreal, isOption, context }: Claim) =>
    (context.sentence.start > 0 && passage.words.has('minor', context.clauseAfter, 'start')) ||
    (isUnreal && !subject.has('unreal')) ||
    (isOption &&
      subject.has('byDefault') &&
      (context.sentence.start > 0 || context.before !== context.clauseBefore));
  const made = claims.filter(
    (claim, index) =>
      counts(claim, index) &&
      !claim.isDenied &&
      !claim.isAbandoned &&
      !claim.isBeforeLabel &&
      !isDisputed(claim) &&
      !isBesideThePoint(claim),
  );
  const withdrawn = made
    .filter((claim) => claim.isBeforeCorrection)
    .map(({ mention }) => passage.slice(mention));
  const corrected = made.filter(
    (claim) =>
      !claim.isBeforeCorrection && (claim.isStated || !withdrawn.includes(passage.slice(claim.mention))),
  );

  return corrected.some((claim) => !claim.isAside && (claim.isStated || !claim.context.isInBrackets))
    ? corrected
    : made;
}

/** Whether the answer leaves the choice between `chosen` and something else to the reader. */
function hedges(passage: Passage, chosen: Claim<Candidate>, claims: Claim<Candidate>[]): boolean {
  const isInCode = passage
    .marksAround(chosen.mention)
    .some((span) => span.mark !== 'bold' && /\w\(/.test(passage.slice(span)));
  const isPlain = (claim: Claim<Candidate>) => !claim.isAside || chosen.isAside;

  return claims.some((claim, index) => {
    if (claim.mention.isKey || !isPlain(claim)) return false;

    const isOffered =
      (claim.isAlternative && claims[index - 1] === chosen) ||
      (chosen.isAlternative && claims[index + 1] === chosen);
    const isEnumerated = claim.series === chosen.series && !claim.mention.needsStating && !isInCode;
    return isOffered || isEnumerated || (chosen.isGuess && claim.isGuess && !chosen.isConclusion);
  });
}

/** Whether the answer is its first few words, as in "Forever. The 30 days are for logs", and the claim only a remark. */
function isAfterthought(passage: Passage, subject: Subject, claim: Claim<Candidate>): boolean {
  const { text, words } = passage;
  const opening = BARE_OPENING.exec(text)?.[0] ?? '';
  const lower = opening.toLowerCase();
  const isAnswer =
    contentStems(opening.split(' ')[0] ?? '', words).size > 0 &&
    subject.sharedWords(opening) === 0 &&
    !words.hasAny(['filler', 'looked', 'not', 'correction', 'is', 'guess'], lower) &&
    !/^\w+(?:ed|ing)\b/.test(lower);

  const isOnSubject = subject.sharedWords(passage.slice(claim.context.sentence)) > 1;
  return (
    isAnswer &&
    claim.mention.start >= opening.length &&
    !claim.isStated &&
    !claim.isConclusion &&
    !isOnSubject
  );
}

function withoutAnswer(claims: Claim<Candidate>[]): Mark {
  const ofKey = claims.filter(({ mention }) => mention.isKey);
  if (ofKey.length === 0) return wrong('the expected answer is not there');
  if (ofKey.every(({ isDenied }) => isDenied)) return wrong('it denies the expected answer');
  return wrong('it names the expected answer, but gives no answer');
}

/** Finds the one answer that a text gives among its candidates, and says whether that is the key. */
export function markChoice(passage: Passage, subject: Subject, candidates: Candidate[]): Mark {
  const all = readClaims(passage, candidates);
  const claims = claimsThatStand(passage, subject, all);
  const ranking = ranked(passage, subject, claims);

  const [best] = ranking;
  if (!best) return withoutAnswer(all);

  const { mention } = best.claim;
  if (!mention.isKey) {
    if (mention.doubt) return unsure(mention.doubt);

    const key = ranking.find(({ claim }) => claim.mention.isKey);
    if (key && hedges(passage, key.claim, claims)) return wrong('it gives several answers');
    if (key && best.weight - key.weight < CLEAR_LEAD)
      return unsure('it gives the expected answer and another');
    return wrong(`${OTHER_ANSWER} ${JSON.stringify(passage.slice(mention).replace(/[*`]/g, ''))}`);
  }

  if (hedges(passage, best.claim, claims)) return wrong('it gives several answers');

  const isRemark = claims.every((claim) => !claim.mention.isKey || isAfterthought(passage, subject, claim));
  if (isRemark) return wrong('it opens with another answer');

  const isTakenBack = all.some(
    (claim) =>
      claim.mention.isKey &&
      claim.isDenied &&
      !claim.isBeforeCorrection &&
      best.claim.isBeforeCorrection &&
      !contains(best.claim.context.sentence, claim.mention),
  );
  return isTakenBack ? wrong('it takes the expected answer back') : right();
}
