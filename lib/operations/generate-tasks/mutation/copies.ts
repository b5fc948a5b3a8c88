/** No bug is planted where the sandbox would still hold the original, as in a committed build or an installed release. */
import { countTexts } from '../../../runtime/environment/install/search.js';
import type { WorkspacePlace } from '../../../sources/tasks/check/workspace.js';
import type { Storage } from '../../../storage/runs/run-store.js';
import { treeFolder } from '../../../storage/runs/trees.js';
import { isDistinctive } from '../code/kinds.js';
import type { Module, PlantedBug } from './modules.js';

const COPIED_SHARE = 0.4;
const FEWEST_LINES = 4;

/** A compiler may drop the semicolon, or change the indent. */
const textOf = ({ original }: PlantedBug) => original.trim().replace(/;$/, '');

export async function withoutCopies(
  storage: Storage,
  { snapshot, environment }: WorkspacePlace,
  modules: Module[],
): Promise<Module[]> {
  const linesIn = ({ sites }: Module) =>
    [...new Set(sites.flatMap(({ bugs }) => bugs.map(textOf)))].filter(isDistinctive);
  const count = async (trees: string[]) =>
    countTexts(modules.flatMap(linesIn), await Promise.all(trees.map((id) => treeFolder(storage, id))));
  const own = await count(snapshot === null ? [] : [snapshot]);
  const installed = await count(environment?.layers ?? []);

  const isCopied = (module: Module) => {
    const lines = linesIn(module);
    return (
      lines.length >= FEWEST_LINES &&
      lines.filter((line) => installed.has(line)).length > lines.length * COPIED_SHARE
    );
  };
  const isAlone = (bug: PlantedBug) => (own.get(textOf(bug)) ?? 1) === 1 && !installed.has(textOf(bug));

  return modules
    .filter((module) => !isCopied(module))
    .map((module) => ({
      ...module,
      sites: module.sites
        .map((site) => ({ ...site, bugs: site.bugs.filter(isAlone) }))
        .filter(({ bugs }) => bugs.length > 0),
    }));
}
