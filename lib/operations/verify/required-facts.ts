import { isRequired } from '../../sources/matching/checklist.js';
import type { Fact, Matcher } from '../../sources/matching/question-key.js';
import { keyOf, type Question } from '../../sources/questions/set-schema.js';

/** The facts that a right answer must contain. A grader's `gt` values become facts too, so one check serves all. */
export function requiredFacts(question: Question): Fact[] {
  const key = keyOf(question);
  const each = (match: (truth: string) => Matcher) => key.gt.map((id) => ({ id, match: match(id) }));

  switch (key.type) {
    case 'checklist':
      return key.checklist.filter(isRequired);
    case 'path':
    case 'set':
      return each((value) => ({ type: 'path', value }));
    case 'contains':
      return each((value) => ({ type: 'all-of', value: [value] }));
    case 'regex':
      return each((value) => ({ type: 'regex', value }));
    default:
      return [];
  }
}
