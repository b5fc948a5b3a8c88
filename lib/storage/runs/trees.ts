import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { removeFolder } from '../../base/folders.js';
import { InputError } from '../../base/input-error.js';
import { unpack } from '../../base/unpack.js';
import { markInUse } from './in-use.js';
import type { Storage } from './run-store.js';
import { ensureStateDir } from './state-dir.js';

type Build = (folder: string) => Promise<void>;

const underway = new Map<string, Promise<string>>();

const folderOf = ({ stateDir }: Storage, id: string) => join(stateDir, 'trees', id);
const archiveKey = (id: string) => `trees/${id}.tgz`;

/** Builds in a temporary folder and then renames it, so that an interrupted build never looks complete. */
async function publish(storage: Storage, id: string, build: Build): Promise<string> {
  const folder = folderOf(storage, id);
  const draftId = `.${randomUUID()}`;
  const draft = folderOf(storage, draftId);
  await ensureStateDir(storage.stateDir);
  for (const name of [id, draftId]) await markInUse(storage.stateDir, `trees/${name}`);
  await mkdir(draft, { recursive: true });

  try {
    await build(draft);
    await rename(draft, folder).catch((error: unknown) => {
      if (!existsSync(folder)) throw error;
    });
    return folder;
  } finally {
    await removeFolder(draft);
  }
}

async function upload(storage: Storage, id: string): Promise<void> {
  if ((await storage.store.list('trees')).includes(`${id}.tgz`)) return;

  const tar = await import('tar');
  const archive = tar.create({ cwd: folderOf(storage, id), gzip: { level: 1 }, portable: true }, ['.']);
  await storage.store.create(archiveKey(id), await buffer(archive));
}

export function isTreeHere(storage: Storage, id: string): boolean {
  return existsSync(folderOf(storage, id));
}

/** The local folder of a tree, downloaded from the store if need be. Null when there is no such tree. */
export async function findTree(storage: Storage, id: string): Promise<string | null> {
  await markInUse(storage.stateDir, `trees/${id}`);
  if (isTreeHere(storage, id)) return folderOf(storage, id);

  const archive = storage.store.remote ? await storage.store.get(archiveKey(id)) : null;
  if (!archive) return null;

  return publish(storage, id, (folder) => unpack(archive, folder, { isOwn: true }));
}

/** The local folder of a tree that planning stored. */
export async function treeFolder(storage: Storage, id: string): Promise<string> {
  const folder = await findTree(storage, id);
  if (folder) return folder;
  throw new InputError(
    `The tree ${id} is gone from ${storage.store.location}. "assay run" with the same id remakes it.`,
  );
}

/**
 * The local folder of a tree, which `build` fills unless the tree already exists here or in the store. A tree is a
 * folder that never changes, named by a hash of its content.
 */
export function ensureTree(storage: Storage, id: string, build: Build): Promise<string> {
  async function findOrBuild(): Promise<string> {
    const folder = (await findTree(storage, id)) ?? (await publish(storage, id, build));
    if (storage.store.remote) await upload(storage, id);
    return folder;
  }

  const key = folderOf(storage, id);
  const pending = underway.get(key) ?? findOrBuild().finally(() => underway.delete(key));
  underway.set(key, pending);
  return pending;
}
