import { someOf } from '../analysis/wording.js';
import { isRequired } from '../grading/checklist.js';
import { questionKeySchema } from '../grading/question-key.js';
import type { Item } from '../plan/item.js';

function requiresNothing({ grader, key }: Item): boolean {
  if (grader !== 'question') return false;

  const { type, checklist } = questionKeySchema.parse(key);
  return type === 'checklist' && !checklist.some(isRequired);
}

/** What a run must say of keys that it accepts, but that would mislead its reader. */
export function keyWarnings(items: Item[]): string[] {
  const lax = items.filter(requiresNothing).map(({ id }) => id);
  if (lax.length === 0) return [];

  return [
    `Every fact of ${someOf(lax)} is optional, so an answer passes without any of them. Remove "must": false from a fact that a right answer needs.`,
  ];
}
