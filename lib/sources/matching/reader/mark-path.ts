import { posix } from 'node:path';
import type { Mark } from '../checklist.js';
import { isSamePath, normalPath } from '../paths.js';
import { markChoice } from './choice.js';
import { pathsIn } from './mentions.js';
import type { Passage } from './passage.js';
import type { Subject } from './subject.js';

/** Whether an answer gives a file as a name and its folder apart, as in "`a.ts`, in `src/lib`". */
function givesInParts(passage: Passage, given: string, wanted: string): boolean {
  const folder = wanted.slice(0, -given.length - 1);
  const folders = passage.text.match(/[\w./-]+/g) ?? [];
  return isSamePath(wanted, given) && folders.some((text) => normalPath(text).replace(/\/$/, '') === folder);
}

/** Reads an answer to a question whose answer is one file. With `byName`, any file of the right name will do. */
export function markFile(
  passage: Passage,
  subject: Subject,
  truths: readonly string[],
  byName = false,
): Mark {
  const wanted = truths.map(normalPath).map((path) => (byName ? posix.basename(path) : path));
  const mentions = pathsIn(passage, wanted);
  const isKey = (path: string) =>
    wanted.some((truth) => isSamePath(path, truth) || givesInParts(passage, path, truth));
  const inFull = mentions.filter(({ path }) => isKey(path));

  const candidates = mentions.flatMap(({ path, ...span }) => {
    // A file that has been named in full is often called by its name alone.
    if (isKey(path) || inFull.some((full) => isSamePath(full.path, path))) return [{ ...span, isKey: true }];
    return subject.gives(path) ? [] : [{ ...span, isKey: false }];
  });
  return markChoice(passage, subject, candidates);
}
