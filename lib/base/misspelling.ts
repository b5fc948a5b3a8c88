import { uniq } from 'es-toolkit';
import { distance } from 'fastest-levenshtein';
import { listOf } from './input-error.js';
import { groupBy } from './lists.js';

const sortedLetters = (word: string) => word.split('').sort().join('');

/**
 * The known name that `word` is almost certainly a typo of. It is stricter than `nearest`, for files that also allow
 * the user's own keys: `repo` is not a typo of `rep`.
 */
export function likelyTypoOf(word: string, known: readonly string[]): string | undefined {
  const lowered = word.toLowerCase();

  return known.find((name) => {
    const edits = distance(lowered, name);
    const hasSwap = edits === 2 && sortedLetters(lowered) === sortedLetters(name);
    return hasSwap || edits <= Math.floor((Math.min(word.length, name.length) - 1) / 4);
  });
}

/**
 * Warns of names that differ only in case, outer spaces, Unicode form or a final full stop, since they would be counted
 * as separate `noun`s.
 */
export function lookalikeWarnings(names: string[], noun: string): string[] {
  const asRead = (name: string) => name.normalize('NFKC').trim().toLowerCase().replace(/\.$/, '');

  return [...groupBy(uniq(names), asRead).values()]
    .filter((alike) => alike.length > 1)
    .map((alike) => listOf(alike.map((name) => `"${name}"`)))
    .map((alike) => `${alike} are counted apart. If they are one ${noun}, write them in one way.`);
}
