import { closest, distance } from 'fastest-levenshtein';

export interface Place {
  file: string;
  line?: number;
}

/** A problem that the user can fix. It is shown without a stack trace, and never retried. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    message: string,
    readonly place?: Place,
  ) {
    super(place ? `${describePlace(place)}  ${message}` : message);
  }
}

export function describePlace({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}

export function messageOf(error: unknown): string {
  const hasMessage = typeof error === 'object' && error !== null && 'message' in error;
  return String(hasMessage ? error.message : error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const hasCode = typeof error === 'object' && error !== null && 'code' in error;
  return hasCode ? String(error.code) : undefined;
}

/** Why a connection failed. A failure to reach any of a host's addresses has only a code, and no message. */
export function causeOf(error: unknown): string {
  return messageOf(error) || (codeOf(error) ?? 'unknown cause');
}

export function listOf(words: readonly string[]): string {
  // The first use of Intl takes 25 ms, so it is skipped when there is nothing to join.
  return words.length < 2 ? words.join('') : new Intl.ListFormat('en-GB').format(words);
}

/** The known word that `word` is probably a misspelling of. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;

  const lowered = known.map((name) => name.toLowerCase());
  const best = closest(word.toLowerCase(), lowered);
  const isNear = distance(word.toLowerCase(), best) <= Math.max(2, Math.floor(word.length / 3));
  return isNear ? known[lowered.indexOf(best)] : undefined;
}

/** `Did you mean "x"? The <plural> are a, b and c.` */
export function suggest(word: string, known: readonly string[], plural: string): string {
  if (known.length === 0) return `There are no ${plural}.`;

  const guess = nearest(word, known);
  const shown = known.length > 30 ? [...known.slice(0, 30), `${known.length - 30} more`] : known;
  return `${guess ? `Did you mean "${guess}"? ` : ''}The ${plural} are ${listOf(shown)}.`;
}
