import { mean } from 'simple-statistics';
import { groupBy } from '../../base/lists.js';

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
