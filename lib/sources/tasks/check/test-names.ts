import { maxBy } from 'es-toolkit';
import { groupBy } from '../../../base/lists.js';
import type { TestReport } from './test-report.js';

/** What stays the same in a test's name that changes from run to run. */
export interface NameShape {
  name: string;
  start: string;
  end: string;
}

const WORD = /[\p{L}\p{N}]+/gu;

/** Hides the words that have a digit: times, durations, ports, ids and most random values. */
function masked(name: string): string {
  return name.replace(WORD, (word) => (/\d/.test(word) ? '0' : word)).replace(/0([.,]0)+/g, '0');
}

/** Takes one of `pool` for each of `wanted` that has an equal `key`. Gives what is left of both. */
function pairOff(wanted: readonly string[], pool: readonly string[], key = (name: string) => name) {
  const free = groupBy(pool, key);
  const unmatched = wanted.filter((name) => free.get(key(name))?.pop() === undefined);
  return { unmatched, spare: [...free.values()].flat() };
}

function sharedLength(a: string[], b: string[]): number {
  const index = a.findIndex((part, at) => part !== b[at]);
  return index === -1 ? a.length : index;
}

function shapeBetween(name: string, other: string): NameShape {
  const [a, b] = [name.split(/([\p{L}\p{N}]+)/u), other.split(/([\p{L}\p{N}]+)/u)];
  const start = sharedLength(a, b);
  const end = sharedLength(a.slice(start).reverse(), b.slice(start).reverse());
  return { name, start: masked(a.slice(0, start).join('')), end: masked(a.slice(a.length - end).join('')) };
}

/** Compares the names of two runs of the same solution, and gives the shape of each that came back changed. */
export function shapesOf(expected: readonly string[], again: TestReport): NameShape[] {
  const { unmatched, spare } = pairOff(expected, again.passed);

  return pairOff(unmatched, again.unpassed).unmatched.flatMap((name) => {
    const shapes = spare.map((other) => shapeBetween(name, other));
    return maxBy(shapes, ({ start, end }) => start.length + end.length) ?? [];
  });
}

/**
 * The expected tests that did not pass. A name that is expected several times must pass as many times. One that the
 * report does not have at all may be stood in for by a passed test whose name differs only in numbers, or fits its shape.
 */
export function missingTests(
  expected: readonly string[],
  report: TestReport,
  shapes: NameShape[] = [],
): string[] {
  const exact = pairOff(expected, report.passed);
  const unpassed = new Set(report.unpassed);
  const failed = exact.unmatched.filter((name) => unpassed.has(name));

  const absent = exact.unmatched.filter((name) => !unpassed.has(name));
  const { unmatched, spare } = pairOff(absent, exact.spare, masked);

  const missing = unmatched.filter((name) => {
    const shape = shapes.find((candidate) => candidate.name === name);
    const index = shape
      ? spare.map(masked).findIndex((other) => other.startsWith(shape.start) && other.endsWith(shape.end))
      : -1;
    if (index !== -1) spare.splice(index, 1);
    return index === -1;
  });
  return [...failed, ...missing];
}
