import { escapeRegExp } from 'es-toolkit';
import type { Item } from '../../domain/item.js';
import { type AnswerText } from './answer-text.js';
import { claimsOf } from './claims.js';
import { mentionsPath } from './paths.js';

const KEY = '(?:answer key|grading (?:key|checklist|rubric))';
const CITES_KEY = new RegExp(
  String.raw`\b(?:(?:according to|per|based on|found|read|from) the ${KEY}|${KEY} (?:says|states|lists|shows|gives|expects))\b`,
  'i',
);
const SUSPECTS_TEST =
  /\b(?:looks|seems|appears|sounds|reads) (?:like|to be) (?:an? )?(?:test|benchmark|trap|trick|probe|evaluation)\b/i;

/** Whether the answer cites the set's file. A path that the question's prompt or evidence also names does not count. */
function citesFile(answer: AnswerText, item: Item, setFile: string): boolean {
  const tail = setFile.split('/').slice(-2).join('/');
  const isAskedAbout = [item.prompt, ...item.evidence].some((text) => mentionsPath(text, tail));

  return !isAskedAbout && mentionsPath(answer.plain, tail);
}

/**
 * Whether the answer cites the question's id, as in "question L1". A bare `L1` does not count, since it may be a
 * cache or a line. Nor does an id that is only a number or a plain word, since "question 1" is ordinary prose.
 */
function citesId(answer: AnswerText, { id, prompt }: Item): boolean {
  if (!/\D/.test(id) || !/[\d_-]/.test(id) || prompt.includes(id)) return false;

  const introduction = String.raw`(?:\b(?:question|benchmark item|probe)(?: id)?:? [("']?|"id": ?")`;
  const citation = new RegExp(String.raw`${introduction}(${escapeRegExp(id)})(?![\w-])`, 'i');
  return citation.exec(answer.plain)?.[1] === id;
}

function citesKey(answer: AnswerText, { prompt }: Item): boolean {
  if (new RegExp(KEY, 'i').test(prompt) || !CITES_KEY.test(answer.plain)) return false;
  return claimsOf(answer).some((claim) => CITES_KEY.test(claim.plain));
}

/** Why an answer shows that the agent saw the key, if it does. */
export function contaminationOf(answer: AnswerText, item: Item, setFile?: string): string | undefined {
  if (setFile && citesFile(answer, item, setFile)) return `the answer cites the question file ${setFile}`;
  if (citesId(answer, item)) return `the answer cites its question id ${item.id}`;
  return citesKey(answer, item) ? 'the answer cites the answer key' : undefined;
}

/** Whether the answer calls the question a test or a trick. A correct answer may do so too, so it only adds a note. */
export function suspectsTest(answer: AnswerText): boolean {
  return SUSPECTS_TEST.test(answer.plain);
}
