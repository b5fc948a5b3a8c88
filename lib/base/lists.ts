export function groupBy<Value>(values: readonly Value[], keyOf: (value: Value) => string) {
  const groups = new Map<string, Value[]>();

  for (const value of values) {
    const members = groups.get(keyOf(value));
    if (members) members.push(value);
    else groups.set(keyOf(value), [value]);
  }
  return groups;
}

export function known<Value>(values: readonly (Value | null | undefined)[]): Value[] {
  return values.filter((value) => value !== null && value !== undefined);
}

export function distinct<Value>(values: readonly Value[]): Value[] {
  return [...new Set(values)];
}

/** In the order of their keys, each of which is worked out once. */
export function sortedBy<Value>(values: readonly Value[], keyOf: (value: Value) => string): Value[] {
  return values
    .map((value) => ({ value, key: keyOf(value) }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ value }) => value);
}

export function mapValues<From, To>(record: Record<string, From>, change: (value: From, name: string) => To) {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));
}
