import { rm } from 'node:fs/promises';
import { sumBy } from 'es-toolkit';
import { shortListOf } from '../../../base/wording.js';
import { fullDisk, ownFillBytes } from '../host/disk.js';
import { fitWithin, leastWeight } from './size-limit.js';
import { fromRaw, onDisk, Tree } from './tree.js';

async function wholeTree(root: string): Promise<Tree> {
  const tree = new Tree(root, new Set());
  await tree.enter('');
  for (const path of tree.deferred.keys()) await tree.enter(path);
  return tree;
}

/**
 * Deletes the largest new files of an agent that has filled the disk, which would otherwise never have room for its
 * patch. Gives a note on them.
 */
export async function makeRoom({
  snapshot,
  workspace,
}: {
  snapshot: string;
  workspace: string;
}): Promise<string[]> {
  if (!fullDisk(workspace)) return [];

  const [old, edited] = await Promise.all([wholeTree(snapshot), wholeTree(workspace)]);
  const added = [...edited.files]
    .filter(([path]) => !old.files.has(path))
    .map(([path, after]) => ({ path, before: undefined, after }));
  const ownBytes = ownFillBytes(workspace);
  if (sumBy(added, leastWeight) < ownBytes) return [];

  const { leftOut } = fitWithin(ownBytes / 2, added, leastWeight);
  for (const { path } of leftOut.flatMap(({ files }) => files))
    await rm(onDisk(workspace, path), { force: true });
  return [
    `The agent filled the disk, so the patch lacks ${shortListOf(leftOut.map(({ name }) => fromRaw(name)))}.`,
  ];
}
