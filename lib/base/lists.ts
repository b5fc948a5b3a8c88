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

/** Takes one entry from each list in turn, so that no list crowds out the others. */
export function* roundRobin<Entry>(lists: Iterable<Entry>[] | Iterable<Iterable<Entry>>): Generator<Entry> {
  const unfinished: Iterator<Entry>[] = [];
  const takeOne = function* (iterator: Iterator<Entry>) {
    const next = iterator.next();
    if (next.done) return;
    unfinished.push(iterator);
    yield next.value;
  };

  for (const list of lists) yield* takeOne(list[Symbol.iterator]());
  for (const iterator of unfinished) yield* takeOne(iterator);
}

/** The size to cut each of `sizes` to so that all fit in `room`. Small ones stay whole, which leaves more for the others. */
export function fairShare(sizes: readonly number[], room: number): number {
  let left = room;

  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return room;
}

/** Waits for all the work, so that none is left running, and then throws the first failure in the list. */
export async function allFinished<Value>(work: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
