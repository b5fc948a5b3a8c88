import { isNotNil } from 'es-toolkit';

/** Unlike es-toolkit's versions, these keep groups in first-seen order and compute each sort key only once. */
export { group as groupBy, sort as sortedBy } from 'd3-array';

export function known<Value>(values: readonly (Value | null | undefined)[]): Value[] {
  return values.filter(isNotNil);
}

/** The first group of each match of a global pattern. */
export function captured(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([, value = '']) => value);
}
