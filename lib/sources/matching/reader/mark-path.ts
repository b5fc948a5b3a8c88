import { posix } from 'node:path';
import type { Mark } from '../checklist.js';
import { isSamePath, normalPath } from '../paths.js';
import { markChoice, type Candidate } from './choice.js';
import { pathsIn, type PathMention } from './mentions.js';
import type { Passage } from './passage.js';
import type { Subject } from './subject.js';

/** Whether an answer gives a file as a name and its folder apart, as in "`a.ts`, in `src/lib`". */
function givesInParts(passage: Passage, given: string, wanted: string): boolean {
  const folder = wanted.slice(0, -given.length - 1);
  const folders = passage.text.match(/[\w./-]+/g) ?? [];
  return isSamePath(wanted, given) && folders.some((text) => normalPath(text).replace(/\/$/, '') === folder);
}

/**
 * How much of a path the key gives. `whole` is from the repository's root, so only an absolute path may be longer.
 * Any folders may stand before an `ending`, and for a `name` any file of that name will do.
 */
export type PathKey = 'whole' | 'ending' | 'name';

/** Reads an answer to a question whose answer is one file. */
export function markFile(
  passage: Passage,
  subject: Subject,
  truths: readonly string[],
  given: PathKey,
): Mark {
  const wanted = truths.map(normalPath).map((path) => (given === 'name' ? posix.basename(path) : path));
  const mentions = pathsIn(passage, wanted);
  const foldersAbove = (mention: PathMention) => {
    const truth = wanted.find((entry) => isSamePath(mention.path, entry));
    if (truth === undefined) return Infinity;

    if (truth.startsWith('../')) return mention.path === truth ? 0 : Infinity;

    const isAnyDepth =
      given !== 'whole' || !truth.includes('/') || /^(?:[/\\~]|\w:|\.\.)/.test(passage.slice(mention));
    return isAnyDepth ? 0 : mention.path.split('/').length - truth.split('/').length;
  };
  const inFull = mentions.filter(
    (mention) =>
      foldersAbove(mention) === 0 || wanted.some((truth) => givesInParts(passage, mention.path, truth)),
  );

  const candidates = mentions.flatMap((mention): Candidate[] => {
    const { path, ...span } = mention;
    // A file that has been named in full is often called by its name alone.
    if (inFull.some((full) => isSamePath(full.path, path))) return [{ ...span, isKey: true }];

    const doubt =
      foldersAbove(mention) === 1
        ? "it gives the path under another folder, which may be the repository's own"
        : undefined;
    return subject.gives(path) ? [] : [{ ...span, isKey: false, doubt }];
  });
  return markChoice(passage, subject, candidates);
}
