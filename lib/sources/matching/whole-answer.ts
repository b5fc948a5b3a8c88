import { canonical, folded, plain, type AnswerText } from './answer-text.js';
import type { Mark } from './checklist.js';
import type { QuestionKey } from './question-key.js';
import { withinTimeLimit } from './time-limit.js';
import { tokenF1 } from './token-f1.js';

function mark(score: number, detail: string): Mark {
  return { score, passed: score === 1, grade_detail: detail };
}

export function markContains(answer: AnswerText, { gt }: QuestionKey): Mark {
  const text = answer.plain.toLowerCase();
  const present = gt.filter((truth) => text.includes(plain(truth).toLowerCase())).length;

  return mark(present / gt.length, `${present}/${gt.length} present`);
}

export function markRegex(answer: AnswerText, { gt }: QuestionKey): Mark {
  const matches = (source: string) =>
    withinTimeLimit(`the grader (${source})`, answer.raw, () =>
      new RegExp(canonical(source), 'i').test(answer.plain),
    );
  const matching = gt.filter(matches).length;

  return mark(matching / gt.length, `${matching}/${gt.length} patterns`);
}

export function markTokenF1(answer: AnswerText, { gt, profile }: QuestionKey): Mark {
  const f1 = tokenF1(canonical(answer.raw), gt.map(canonical), profile);
  return mark(f1, `token F1 ${f1.toFixed(2)}, profile ${profile}`);
}

/** An author's `abstainMarkers` are looked for as written, in place of the reader's own phrases. */
export function markByMarkers(answer: AnswerText, { abstainMarkers }: QuestionKey): Mark {
  const abstains = abstainMarkers.some((marker) => answer.folded.includes(folded(marker)));
  return abstains ? mark(1, 'abstained') : { ...mark(0, 'did not abstain'), hallucinated: true };
}
