import type { Mark } from '../checklist.js';

export function right(detail = 'the right answer'): Mark {
  return { score: 1, passed: true, grade_detail: detail };
}

export function wrong(detail: string): Mark {
  return { score: 0, passed: false, grade_detail: detail };
}

/** The mark of an answer that the rules cannot tell. It earns nothing until a judge or a corrected key decides it. */
export function unsure(reason: string): Mark {
  return { ...wrong('the rules cannot tell'), review: reason };
}
