import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, parse, relative, sep } from 'node:path';
import type { LoadedItems } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { leakProbeOf } from './items.js';
import { withPrograms } from './programs.js';
import { readSet, type SetFile } from './read-set.js';

/** A file outside the repository keeps its absolute path, so that a regrade finds it from any folder. */
function sourceFile(root: string, path: string): string {
  const below = relative(root, path);
  const isOutside = below.startsWith(`..${sep}`) || isAbsolute(below);
  return (isOutside ? path : below).split(sep).join('/');
}

export async function itemsOfSet(project: Project, set: SetFile): Promise<LoadedItems> {
  const { items, scripts } = await withPrograms(project, set);
  const keyPaths = [set.path, realpathSync(set.path), project.setsDir, ...scripts].filter((path) =>
    existsSync(path),
  );

  return {
    source: {
      kind: 'set',
      name: set.set ?? parse(set.path).name,
      file: sourceFile(project.root, set.path),
      caveats: set.caveats ?? [],
      details: set.extension ? { extension: set.extension } : {},
    },
    items,
    subjects: {},
    leakProbes: set.questions.map(leakProbeOf),
    keyPaths: [...new Set(keyPaths)],
  };
}

export async function loadSet(project: Project, nameOrFile: string | undefined): Promise<LoadedItems> {
  return itemsOfSet(project, await readSet(project, nameOrFile));
}
