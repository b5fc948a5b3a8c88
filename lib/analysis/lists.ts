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
