import { distance } from 'fastest-levenshtein';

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
