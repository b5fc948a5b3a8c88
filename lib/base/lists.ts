import { isNotNil } from 'es-toolkit';

/** These keep keys in their first order and work out each sort key once, which es-toolkit's do not. */
export { group as groupBy, sort as sortedBy } from 'd3-array';

export function known<Value>(values: readonly (Value | null | undefined)[]): Value[] {
  return values.filter(isNotNil);
}
