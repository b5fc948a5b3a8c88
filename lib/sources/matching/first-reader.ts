import { AnswerText, escapePattern, plain } from './answer-text.js';
import type { Mark } from './checklist.js';
import { claimsOf } from './claims.js';
import { fileTokens, isSamePath } from './paths.js';
import type { AskedKey } from './question-key.js';

const GIVES_UP = /(could not|couldn't|cannot) (determine|tell|find)|don't know/i;
const bare = (text: string) => plain(text).replace(/(?<=\d)[_,](?=\d{3})|\.$/g, '');
const mark = (passed: boolean): Mark => ({
  score: Number(passed),
  passed,
  grade_detail: passed ? 'the right answer' : 'another answer',
});

function claimed(answer: AnswerText): string {
  if (GIVES_UP.test(answer.plain)) return '';
  const text = new AnswerText(answer.plain.replace(/rather than|instead of/g, ' but not'));
  return claimsOf(text)
    .map((claim) => bare(claim.plain))
    .join('\n');
}

function placeOf(text: string, truth: string): number {
  return text.search(new RegExp(`(?<![\\w.-])${escapePattern(bare(truth))}(?![.-]?\\w)`, 'i'));
}

function hasExtras(text: string, { gt, rivals = [], prompt }: AskedKey): boolean {
  const files = fileTokens(text).filter((file) => !gt.some((truth) => isSamePath(file, truth)));
  return [...files, ...rivals].some((other) => placeOf(text, other) >= 0 && !prompt.includes(other));
}

export function markValue(answer: AnswerText, { gt, rivals = [] }: AskedKey): Mark {
  const text = claimed(answer);
  const isGiven = (truth: string) => placeOf(text, truth) >= 0;
  return mark(gt.some(isGiven) && !rivals.some(isGiven));
}

export function markList(answer: AnswerText, key: AskedKey): Mark {
  const text = claimed(answer);
  return mark(key.gt.every((truth) => placeOf(text, truth) >= 0) && !hasExtras(text, key));
}

export function markChain(answer: AnswerText, key: AskedKey): Mark {
  const text = claimed(answer);
  const places = key.gt
    .filter((truth) => !key.prompt.includes(truth) || placeOf(text, truth) >= 0)
    .map((truth) => placeOf(text, truth));
  return mark(places.every((place, index) => place > (places[index - 1] ?? -1)) && !hasExtras(text, key));
}
