import { randomUUID } from 'node:crypto';
import { cp, mkdir, readlink, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { copyFolder, removeFolder } from '../../base/folders.js';
import { git, NEUTRAL_GIT } from '../../base/git.js';
import { contentKey } from '../../base/hash.js';
import { groupBy } from '../../base/lists.js';
import { isWithin } from '../../base/paths.js';
import type { Storage } from '../../storage/runs/run-store.js';
import { ensureTree, treeFolder } from '../../storage/runs/trees.js';
import { SNAPSHOT_BRANCH } from './branch.js';
import { LINK_MODE, type SubjectFile } from './subject-files.js';

const VERBATIM = [
  'core.autocrlf=false',
  'core.splitIndex=false',
  'core.fsmonitor=false',
  'core.sparseCheckout=false',
];

/** Variables under which git writes new objects into `folder`, and not into the repository. */
async function withOwnObjects(repository: string, folder: string): Promise<Record<string, string>> {
  await mkdir(folder);
  const objects = resolve(repository, await git(repository, ['rev-parse', '--git-path', 'objects']));
  return { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) };
}

/**
 * Checks blobs out through a temporary index. `git archive` would drop `export-ignore` paths. An edited file is written
 * in its turn with the others, so that its times do not point to it.
 */
async function checkOut(repository: string, files: SubjectFile[], folder: string): Promise<void> {
  const [index, objects] = [`${folder}.${randomUUID()}`, `${folder}.${randomUUID()}`];
  const settings = [...VERBATIM, 'core.hooksPath=/dev/null'].flatMap((setting) => ['-c', setting]);

  try {
    const isEdited = files.some(({ from }) => 'text' in from);
    const env = {
      GIT_INDEX_FILE: index,
      GIT_LFS_SKIP_SMUDGE: '1',
      ...(isEdited && (await withOwnObjects(repository, objects))),
    };
    let input = '';

    for (const { mode, hash, path, from } of files) {
      const blob =
        'text' in from
          ? await git(repository, ['hash-object', '-w', '--stdin'], { env, input: from.text })
          : hash;
      input += `${mode} ${blob}\t${path}\0`;
    }
    await git(repository, [...settings, 'update-index', '-z', '--index-info'], { env, input });
    await git(repository, [...settings, 'checkout-index', '--all', `--prefix=${folder}/`], { env });
  } finally {
    for (const path of [index, objects]) await rm(path, { force: true, recursive: true });
  }
}

/** Removes symbolic links that point outside the tree, since they could reach the answer key on the host. */
async function dropOutwardLinks(files: SubjectFile[], folder: string): Promise<void> {
  const root = await realpath(folder);

  for (const { path } of files.filter(({ mode }) => mode === LINK_MODE)) {
    const link = join(root, path);
    const target = await readlink(link).catch(() => '.');
    const reached = await realpath(link).catch(() => resolve(dirname(link), target));
    if (isAbsolute(target) || !isWithin(reached, root)) await rm(link);
  }
}

async function writeTree(files: SubjectFile[], folder: string): Promise<void> {
  for (const { path, mode, from } of files) {
    if ('repository' in from) continue;

    const to = join(folder, path);
    await mkdir(dirname(to), { recursive: true });
    if ('file' in from) await cp(from.file, to, { verbatimSymlinks: true });
    else await writeFile(to, from.text, { mode: Number.parseInt(mode.slice(-3), 8) });
  }

  const byRepository = groupBy(files, ({ from }) => ('repository' in from ? from.repository : null));
  for (const [repository, blobs] of byRepository) {
    if (repository !== null) await checkOut(repository, blobs, folder);
  }
  await dropOutwardLinks(files, folder);
}

async function commitEverything(folder: string): Promise<void> {
  const options = { env: NEUTRAL_GIT };
  // Treating every file as big makes git write one pack, instead of an object file for each.
  const packed = ['-c', 'core.bigFileThreshold=1', '-c', 'core.compression=1'];

  await git(folder, ['init', '--quiet', '--template=', `--initial-branch=${SNAPSHOT_BRANCH}`], options);
  await git(folder, [...packed, 'add', '--all', '--force'], options);
  await git(folder, ['-c', 'gc.auto=0', 'commit', '--quiet', '--allow-empty', '--message=Snapshot'], options);
}

export function hashFiles(files: readonly SubjectFile[]): string {
  return contentKey(files.map(({ mode, hash, path }) => `${path} ${mode} ${hash}`).sort());
}

export const snapshotId = (files: readonly SubjectFile[]) => `snapshot-${hashFiles(files)}`;

/** Stores `files` as a plain tree, and gives its id. */
export async function storeFiles(storage: Storage, files: SubjectFile[]): Promise<string> {
  const id = `files-${hashFiles(files)}`;
  await ensureTree(storage, id, (folder) => writeTree(files, folder));
  return id;
}

/** Stores `files` as a new one-commit repository with no link to their origin, and gives its tree's id. */
export async function storeSnapshot(storage: Storage, files: SubjectFile[]): Promise<string> {
  const id = snapshotId(files);

  await ensureTree(storage, id, async (folder) => {
    await writeTree(files, folder);
    await commitEverything(folder);
  });
  return id;
}

/** Stores one snapshot with the files of another laid over it, in the first one's commit. */
export async function storeCombined(storage: Storage, under: string, over: string): Promise<string> {
  const id = `snapshot-${contentKey([under, over])}`;

  await ensureTree(storage, id, async (folder) => {
    for (const snapshot of [under, over]) {
      await copyFolder(await treeFolder(storage, snapshot), folder);
      await removeFolder(join(folder, '.git'));
    }
    await copyFolder(join(await treeFolder(storage, under), '.git'), join(folder, '.git'));

    const options = { env: NEUTRAL_GIT };
    await git(folder, ['add', '--all'], options);
    await git(
      folder,
      ['-c', 'gc.auto=0', 'commit', '--quiet', '--amend', '--allow-empty', '--no-edit'],
      options,
    );
  });
  return id;
}
