import { relative, resolve } from 'node:path';
import { isWithin, resolveLinks } from '../../base/paths.js';
import type { Item, SourceInfo, Tested } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { leftOutCaveats, refusalOf, type Unsupported } from '../selection.js';

export const WITHOUT_ARM = 'without';
export const WITH_ARM = 'with';

/** A path that a case gives. Undefined if it leads outside `folder`, since the case may be a stranger's. */
export function pathInside(folder: string, ...parts: string[]): string | undefined {
  const path = resolve(folder, ...parts);
  return isWithin(resolveLinks(path), resolveLinks(folder)) ? path : undefined;
}

/** Describes the cases of a skill or plugin. It throws when none of them can be run. */
export function sourceInfo(
  { root }: Project,
  { kind, name, folder }: Tested,
  items: Item[],
  unsupported: Unsupported[],
  caveats: string[] = [],
): SourceInfo {
  if (items.length === 0) throw refusalOf(`No case of the ${kind} "${name}" can be run.`, unsupported);

  return {
    kind,
    name,
    file: relative(root, folder) || '.',
    caveats: [...leftOutCaveats(unsupported, items.length, 'case'), ...caveats],
    details: { unsupported },
  };
}
