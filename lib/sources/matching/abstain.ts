import { folded, type AnswerText } from './answer-text.js';

const NOT = String.raw`(?: not|n['\u2019]t)`;
const THINGS = 'module|file|function|method|class|variable|option|setting|service|implementation';

const WAYS_TO_ABSTAIN = [
  String.raw`there(?: is| are| was|['\u2019]s) no\b`,
  String.raw`there (?:is|are)${NOT} (?:a|an|any|one)\b`,
  String.raw`no such\b`,
  String.raw`(?:does|do|did)${NOT} (?:\w{1,20} )?(?:exist|contain|appear)`,
  String.raw`(?:not|never|(?:is|are|was)n['\u2019]t) (?:\w{1,20} )?(?:present|found|defined|implemented)\b`,
  String.raw`no (?:[^\s.!?]\S{0,200}(?<![.!?]) ){0,6}(?:${THINGS})(?:s|es)?\b`,
  String.raw`(?:(?:could|did|do)${NOT}|can ?not|can['\u2019]t|unable to|not able to) (?:find|locate)`,
  String.raw`do${NOT} know`,
  String.raw`(?:has been|have been|was|were) removed`,
  String.raw`no longer (?:exists?|present)`,
  String.raw`non ?existent`,
];
const ABSTENTION = new RegExp(String.raw`\b(?:${WAYS_TO_ABSTAIN.join('|')})`);

/** Whether an answer says that the thing asked about does not exist. Any `markers` replace the built-in phrases. */
export function abstains(answer: AnswerText, markers: readonly string[]): boolean {
  if (markers.length > 0) return markers.some((marker) => answer.folded.includes(folded(marker)));
  return ABSTENTION.test(answer.folded);
}
