import type { AnswerText } from './answer-text.js';
import { claimsOf } from './claims.js';
import { compileMatcher } from './matchers.js';
import type { Fact } from './question-key.js';
import { withinTimeLimit } from './time-limit.js';

const OPTIONAL_WEIGHT = 0.15;

/** The result of grading an answer with one type of grader. */
export interface Mark {
  score: number;
  passed: boolean;
  grade_detail: string;
  hallucinated?: boolean;
  facts?: Record<string, boolean>;
  metrics?: Record<string, number>;
  /** Why the rules cannot tell whether the answer is right. The part in doubt has earned nothing. */
  review?: string;
}

export function isRequired(fact: Fact): boolean {
  return fact.must !== false;
}

/** Whether a text holds each fact, by id, whatever it says of it. */
export function matchFacts(checklist: readonly Fact[], answer: AnswerText): Record<string, boolean> {
  const holds = ({ id, match }: Fact) =>
    withinTimeLimit(`fact "${id}"`, answer.raw, () => compileMatcher(match)(answer));

  return Object.fromEntries(checklist.map((fact) => [fact.id, holds(fact)]));
}

/** The ids of the forbidden facts that the answer asserts. */
export function assertedFacts(forbidden: readonly Fact[], answer: AnswerText): string[] {
  if (forbidden.length === 0) return [];

  const claims = claimsOf(answer);
  const isAsserted = ({ id, match }: Fact) =>
    withinTimeLimit(`forbidden fact "${id}"`, answer.raw, () => claims.some(compileMatcher(match)));

  return forbidden.filter(isAsserted).map(({ id }) => id);
}

export function markChecklist(checklist: readonly Fact[], facts: Record<string, boolean>): Mark {
  const tally = (listed: Fact[]) => {
    const hit = listed.filter(({ id }) => facts[id]).length;
    return { hit, total: listed.length, share: listed.length === 0 ? 0 : hit / listed.length };
  };
  const required = tally(checklist.filter(isRequired));
  const optional = tally(checklist.filter((fact) => !isRequired(fact)));

  const parts = [`${required.hit}/${required.total} required`];
  if (optional.total > 0) parts.push(`${optional.hit}/${optional.total} optional`);

  return {
    score: Math.min(1, required.share + OPTIONAL_WEIGHT * optional.share),
    passed: required.hit === required.total,
    grade_detail: parts.join(', '),
    facts,
  };
}
