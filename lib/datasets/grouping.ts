import { mean } from 'simple-statistics';

/** The groups in order of first appearance. */
export function groupBy<T>(values: Iterable<T>, keyOf: (value: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();

  for (const value of values) {
    const key = keyOf(value);
    if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  }
  return groups;
}

export function meanValue(values: readonly { value: number }[]): number {
  return mean(values.map(({ value }) => value));
}

/** The mean of the groups' figures, so that each group weighs the same whatever its size. */
export function meanOfGroups<T>(
  values: readonly T[],
  keyOf: (value: T) => string,
  figureOf: (group: T[]) => number,
): number {
  return mean([...groupBy(values, keyOf).values()].map(figureOf));
}
