import { contentKey, sha256 } from '../../base/hash.js';
import { known } from '../../base/lists.js';
import type { SetupChange } from '../../domain/setup.js';
import type { Component } from './component.js';
import type { Setup } from './read.js';
import type { SetupTree } from './tree.js';

/** A component of either set-up, or of both, that is not the same in the other. */
export interface Difference {
  before?: Component;
  after?: Component;
}

/** Git may change a file's line ends as it checks it out, which is no edit. */
async function digestOf(tree: SetupTree, path: string): Promise<string | null> {
  const file = tree.files.get(path);
  return file
    ? sha256(file.mode + (await tree.bytes(path)).toString('latin1').replaceAll('\r\n', '\n'))
    : null;
}

export async function digestsOf(tree: SetupTree, paths: string[]): Promise<(string | null)[][]> {
  await tree.load(paths);
  return Promise.all(paths.toSorted().map(async (path) => [path, await digestOf(tree, path)]));
}

const filesOf = ({ paths, borrowed }: Component) => [...paths, ...borrowed];

/** A hook's name holds its position, which changes when one before it is added. */
async function identityOf({ tree }: Setup, component: Component): Promise<string> {
  const { name, kind, hook, definition } = component;
  const files = await digestsOf(tree, filesOf(component));
  return contentKey([hook ? null : name, kind, definition, files]);
}

async function identities(setup: Setup): Promise<Map<string, Component>> {
  await setup.tree.load(setup.components.flatMap(filesOf));
  return new Map(
    await Promise.all(setup.components.map(async (each) => [await identityOf(setup, each), each] as const)),
  );
}

export async function differencesBetween(base: Setup, current: Setup): Promise<Difference[]> {
  const [before, after] = [await identities(base), await identities(current)];
  const gone = [...before].filter(([identity]) => !after.has(identity)).map(([, component]) => component);
  const added = [...after].filter(([identity]) => !before.has(identity)).map(([, component]) => component);

  const paired = added.map((component): Difference => {
    const index = gone.findIndex(({ name }) => name === component.name);
    return { before: index < 0 ? undefined : gone.splice(index, 1)[0], after: component };
  });
  return [...paired, ...gone.map((component) => ({ before: component }))];
}

/** The files that either set-up has or draws on, and that differ between their trees. */
export async function differingPaths(base: Setup, current: Setup): Promise<string[]> {
  const paths = new Set(
    [base, current].flatMap((setup) => [...setup.components.flatMap(filesOf), ...setup.settingsPaths]),
  );
  const differing: string[] = [];

  for (const path of paths) {
    if ((await digestOf(base.tree, path)) !== (await digestOf(current.tree, path))) differing.push(path);
  }
  return differing;
}

export function versionsIn({ before, after }: Difference): Component[] {
  return known([after, before]);
}

export function describeDifference({ before, after }: Difference): SetupChange[] {
  const latest = after ?? before;
  if (!latest) return [];

  const { name, kind, detail } = latest;
  if (before && after) return [{ name, kind, detail, how: 'edited' }];
  return [{ name, kind, detail, how: after ? 'added' : 'removed' }];
}
