import { posix } from 'node:path';
import { canonical, plain, type AnswerText } from './answer-text.js';
import type { Mark } from './checklist.js';
import { fileTokens, isSamePath, normalPath, onlyPath, pathPattern } from './paths.js';
import type { QuestionKey } from './question-key.js';
import { withinTimeLimit } from './time-limit.js';
import { tokenF1 } from './token-f1.js';

function mark(score: number, detail: string): Mark {
  return { score, passed: score === 1, grade_detail: detail };
}

/**
 * The wanted paths that an answer names, and the other files that it names.
 * Wanted paths are found as written, since they may hold spaces or have no extension.
 */
function namedPaths(answer: AnswerText, wanted: readonly string[]): { hits: string[]; others: string[] } {
  const hits: string[] = [];
  let rest = answer.plain;

  // The longest goes first, so that `lib/index.js` is not also taken for `index.js`.
  for (const path of wanted.toSorted((a, b) => b.length - a.length)) {
    const without = rest.replace(pathPattern(path), '/ ');
    if (without !== rest) hits.push(path);
    rest = without;
  }
  return { hits, others: fileTokens(rest) };
}

export function markPath(answer: AnswerText, { gt }: QuestionKey): Mark {
  const wanted = gt.map(normalPath);
  const { hits, others } = namedPaths(answer, wanted);
  if (hits.length > 0 && others.length === 0) return mark(1, 'the right path');

  const given = onlyPath(answer.plain);
  if (given === undefined) return mark(0, 'not one path');
  if (wanted.some((path) => isSamePath(given, posix.basename(path)))) {
    return mark(0.5, 'the right file name in another folder');
  }
  return mark(0, 'another path');
}

export function markSet(answer: AnswerText, { gt }: QuestionKey): Mark {
  const wanted = [...new Set(gt.map(normalPath))];
  const { hits, others } = namedPaths(answer, wanted);
  const f1 = (2 * hits.length) / (wanted.length + hits.length + others.length);

  return mark(f1, `${hits.length}/${wanted.length} paths, ${others.length} extra`);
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
