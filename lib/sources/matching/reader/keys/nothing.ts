import type { Mark } from '../../checklist.js';
import { givesOtherAnswer } from '../choice.js';
import { markAbsence } from '../mark-abstention.js';
import { markName } from '../mark-name.js';
import { literalSpans } from '../mentions.js';
import { quantitiesIn } from '../numbers.js';
import type { Passage } from '../passage.js';
import type { Subject } from '../subject.js';
import { right, unsure, wrong } from '../verdict.js';

const NO_SUCH_THING =
  /^(?:n\/a|n\.a|not applicable|(?:it )?(?:does not|doesn't) exist|non-?existent|no such \w+|not (?:used|present|implemented|supported))\.?$/i;
/** These may also be a value, or say that a thing which is there has none. */
const NO_VALUE = /^(?:none|nothing|nowhere|there (?:is|are) none|not set|unset|no (?:default|limit))\.?$/i;
/** The writer tells of a search, which does not show that nothing is there. */
const OF_A_SEARCH = /\bi (?:read|saw|checked|looked|opened|searched)\b|\bmention/;

export function meansNothing(text: string): boolean {
  return NO_SUCH_THING.test(text) || NO_VALUE.test(text);
}

/** Whether an answer has a negation, other than that of saying that its writer does not know. */
export function deniesSomething({ words, lower }: Passage): boolean {
  const said = words.without('notReally', words.without('givesUp', lower));
  return words.hasAny(['not', 'absent'], said);
}

/** Reads an answer whose key says that nothing is there. */
export function markNothing(passage: Passage, subject: Subject, truths: string[]): Mark {
  const { words, lower } = passage;
  // In "none of the files" and "nothing calls it", the word is no value.
  const givesKey = truths
    .flatMap((truth) => literalSpans(passage, truth))
    .some(
      ({ end }) => !/^ (?!by |is the|so |and |which |if |when |unless |\W)/.test(lower.slice(end, end + 8)),
    );
  const isValue = truths.some((truth) => NO_VALUE.test(truth));
  const byName = markName(passage, subject, truths, []);
  const isOfSearch = words.has('givesUp', lower) || OF_A_SEARCH.test(lower);
  if (givesKey && (isValue || byName.passed)) return byName;

  const absence = markAbsence(passage, subject);
  if (absence.passed)
    return isOfSearch
      ? unsure('it says that it found nothing, and the key that nothing is there')
      : right('it says that nothing is there');
  if (absence.review) return absence;

  const mayBeReworded = isValue && /\p{L} \p{L}/u.test(lower) && quantitiesIn(passage).length === 0;
  const isEmptyValue = isValue && /\b(?:null|nil|undefined|empty|unlimited|infinite)\b/.test(lower);
  return deniesSomething(passage) || isEmptyValue || (mayBeReworded && !givesOtherAnswer(byName))
    ? unsure('it may say that nothing is there')
    : wrong('it does not say that nothing is there');
}
