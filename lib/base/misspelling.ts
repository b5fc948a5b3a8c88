import { uniq } from 'es-toolkit';
import { distance } from 'fastest-levenshtein';
import { listOf } from './input-error.js';
import { groupBy } from './lists.js';

const sortedLetters = (word: string) => word.split('').sort().join('');

/**
 * The known name that `word` can hardly be anything but a slip for.
 * It is stricter than `nearest`, for files in which names of the user's own are allowed: `repo` is not `rep`.
 */
export function slipFor(word: string, known: readonly string[]): string | undefined {
  const lowered = word.toLowerCase();

  return known.find((name) => {
    const edits = distance(lowered, name);
    const hasSwap = edits === 2 && sortedLetters(lowered) === sortedLetters(name);
    return hasSwap || edits <= Math.floor((Math.min(word.length, name.length) - 1) / 4);
  });
}

/** Warns of names that differ only as typing makes them differ, and that so split one `noun` in two. */
export function lookalikeWarnings(names: string[], noun: string): string[] {
  const asRead = (name: string) => name.normalize('NFKC').trim().toLowerCase().replace(/\.$/, '');

  return [...groupBy(uniq(names), asRead).values()]
    .filter((alike) => alike.length > 1)
    .map((alike) => listOf(alike.map((name) => `"${name}"`)))
    .map((alike) => `${alike} are counted apart. If they are one ${noun}, write them in one way.`);
}
