import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, parse, relative, sep } from 'node:path';
import { REPOSITORY_SUBJECT, type Item, type LeakProbe, type LoadedItems } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { findSet } from './find-set.js';
import { readSet, type SetFile } from './read-set.js';
import { keyOf, type Question } from './set-schema.js';

export function itemOf(question: Question): Item {
  const { id, cls, label, prompt, provenance } = question;

  return {
    id,
    cls,
    ...(label !== undefined && { label }),
    prompt,
    subject: REPOSITORY_SUBJECT,
    produces: 'answer',
    grader: 'question',
    key: keyOf(question),
    evidence: provenance?.evidence ?? [],
  };
}

export function leakProbeOf({ id, prompt, provenance, leak_terms: terms = [] }: Question): LeakProbe {
  return { item: id, texts: provenance?.note ? [prompt, provenance.note] : [prompt], terms };
}

/** A file outside the repository keeps its absolute path, so that a regrade finds it from any folder. */
function sourceFile(root: string, path: string): string {
  const below = relative(root, path);
  const isOutside = below.startsWith(`..${sep}`) || isAbsolute(below);
  return (isOutside ? path : below).split(sep).join('/');
}

export function itemsOfSet(project: Project, set: SetFile): LoadedItems {
  const keyPaths = [set.path, realpathSync(set.path), project.setsDir].filter((path) => existsSync(path));

  return {
    source: {
      kind: 'set',
      name: set.set ?? parse(set.path).name,
      file: sourceFile(project.root, set.path),
      caveats: set.caveats ?? [],
      details: {},
    },
    items: set.questions.map(itemOf),
    subjects: {},
    leakProbes: set.questions.map(leakProbeOf),
    keyPaths: [...new Set(keyPaths)],
  };
}

/** Loads a set by its name in the project, or by its file. The name is optional when there is only one. */
export async function loadSet(project: Project, nameOrFile: string | undefined): Promise<LoadedItems> {
  return itemsOfSet(project, await readSet(findSet(project, nameOrFile)));
}
