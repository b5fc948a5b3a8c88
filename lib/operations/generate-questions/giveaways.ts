/** How far a prompt tells where its answer is. A question that does tests no retrieval. */
import { posix } from 'node:path';
import { normalPath } from '../../sources/matching/paths.js';
import type { Draft } from './draft.js';

/** Files that go by the name of their folder. */
const FOLDERS_OWN = /^(index|__init__|readme)$/i;

export function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** Whether a guess from the name would find the file, as for `RateLimiter` in `rate-limiter.ts`. */
export function hintsAt(name: string, path: string): boolean {
  const { dir, name: stem } = posix.parse(path);
  const known = lettersOf(FOLDERS_OWN.test(stem) ? posix.basename(dir) : stem).replace(/s$/, '');
  return known.length > 1 && lettersOf(name).includes(known);
}

export function hintsAtItsFile({ subjects, evidence }: Draft): boolean {
  return evidence.map(normalPath).some((path) => subjects.some((subject) => hintsAt(subject, path)));
}

/** Whether the prompt names a file that holds the answer, or its folder. */
export function namesItsFile({ subjects, evidence }: Draft): boolean {
  const isNamedBy = (subject: string, path: string) =>
    subject.includes(posix.basename(path)) || subject === `${posix.dirname(path)}/`;
  return evidence.map(normalPath).some((path) => subjects.some((subject) => isNamedBy(subject, path)));
}
