import pLimit from 'p-limit';
import { git, NEUTRAL_GIT } from '../../../base/git.js';
import { known } from '../../../base/lists.js';
import type { PlainGit } from './plain-git.js';
import { toRaw, Tree, withParents, type RawPath, type TreeFile } from './tree.js';

export interface ChangedFile {
  path: RawPath;
  before: TreeFile | undefined;
  after: TreeFile | undefined;
}

/** The deferred paths that either tree's rules ignore, so that the agent may both add rules and delete them. */
async function ignoredIn(trees: Tree[], plainGit: PlainGit): Promise<Set<RawPath>> {
  // A folder is asked about by a file in it, since it may ignore its own content, as a virtual environment does.
  const probes = new Map<RawPath, RawPath>(
    trees.flatMap(({ deferred }) =>
      [...deferred].map(([path, { isFolder }]) => [`./${path}${isFolder ? '/file' : ''}`, path] as const),
    ),
  );

  if (probes.size === 0) return new Set();

  const ignored: RawPath[] = [];
  for (const { root } of trees) ignored.push(...(await plainGit.ignored(root, [...probes.keys()])));
  return new Set(known(ignored.map((probe) => probes.get(probe))));
}

/** Lists the trees, and enters each path that looks generated unless it is ignored too. That may defer further paths. */
async function listBoth(trees: Tree[], plainGit: PlainGit): Promise<void> {
  await Promise.all(trees.map((tree) => tree.enter('')));

  for (;;) {
    const ignored = await ignoredIn(trees, plainGit);
    const toEnter = trees.flatMap((tree) =>
      [...tree.deferred.keys()].filter((path) => !ignored.has(path)).map((path) => ({ tree, path })),
    );
    if (toEnter.length === 0) return;

    for (const { tree, path } of toEnter) await tree.enter(path);
  }
}

/**
 * The files that differ between a snapshot and a workspace, by their bytes and modes. Nothing that the agent did with
 * git bears on it. `expected` names files that count as work however generated they look.
 */
export async function compareFolders(
  folders: { snapshot: string; workspace: string },
  expected: readonly string[],
  plainGit: PlainGit,
): Promise<ChangedFile[]> {
  const tracked = await git(folders.snapshot, ['ls-tree', '-r', '-z', '--name-only', 'HEAD'], {
    env: NEUTRAL_GIT,
  });
  const ownPaths = withParents([...tracked.split('\0'), ...expected].map(toRaw));
  const [old, edited] = [new Tree(folders.snapshot, ownPaths), new Tree(folders.workspace, ownPaths)];
  await listBoth([old, edited], plainGit);

  async function compare(path: RawPath): Promise<ChangedFile | null> {
    const [before, after] = [old.files.get(path), edited.files.get(path)];
    const looksSame = before?.mode === after?.mode && before?.bytes === after?.bytes;
    const isSame = looksSame && (await old.contentId(path)) === (await edited.contentId(path));
    return isSame ? null : { path, before, after };
  }

  const paths = new Set([...old.files.keys(), ...edited.files.keys()]);
  const limit = pLimit(8);
  return known(await Promise.all([...paths].map((path) => limit(compare, path))));
}
