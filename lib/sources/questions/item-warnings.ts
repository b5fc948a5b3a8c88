import { lookalikeWarnings } from '../../base/misspelling.js';
import { someOf } from '../../base/wording.js';
import type { Item } from '../../domain/item.js';
import { isRequired } from '../matching/checklist.js';
import { questionKeySchema } from '../matching/question-key.js';

function requiresNothing({ grader, key }: Item): boolean {
  if (grader !== 'question') return false;

  const { type, checklist } = questionKeySchema.parse(key);
  return type === 'checklist' && !checklist.some(isRequired);
}

function optionalFactWarnings(items: Item[]): string[] {
  const lax = items.filter(requiresNothing).map(({ id }) => id);
  if (lax.length === 0) return [];

  return [
    `Every fact of ${someOf(lax)} is optional, so an answer passes without any of them. Remove "must": false from a fact that a right answer needs.`,
  ];
}

/** What a run must say of items that it accepts, but that would mislead its reader. */
export function itemWarnings(items: Item[]): string[] {
  const classes = items.map(({ cls }) => cls);
  return [...optionalFactWarnings(items), ...lookalikeWarnings(classes, 'class')];
}
