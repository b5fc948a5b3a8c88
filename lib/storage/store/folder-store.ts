import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { link, mkdir, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf, messageOf } from '../../base/input-error.js';
import { DiskFull, StoreError, type Store } from './store.js';

export function fileFailure(path: string, error: unknown): StoreError {
  if (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT') {
    return new DiskFull(`The disk that holds ${path} is full. Free some space, then run "assay resume".`);
  }
  return new StoreError(`Cannot use ${path}: ${messageOf(error)}`);
}

/**
 * Writes a temporary file beside `path` and then moves it into place, so that no reader sees part of an object. `move`
 * is `rename` to replace an object, or `link` to create one, which gives false if `path` exists.
 */
async function publish(
  path: string,
  data: Buffer | string,
  move: typeof link,
  flush = move === link,
): Promise<boolean> {
  const draft = join(dirname(path), `.${randomUUID()}`);

  try {
    // Created objects are results and ledger entries, so they are flushed: a power cut must not leave them empty.
    const write = () => writeFile(draft, data, { flush });
    await write().catch(async (error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
      await mkdir(dirname(path), { recursive: true });
      await write();
    });
    return await move(draft, path).then(
      () => true,
      (error: unknown) => {
        if (codeOf(error) === 'EEXIST') return false;
        throw error;
      },
    );
  } catch (error) {
    throw fileFailure(path, error);
  } finally {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

export async function writeAtomically(path: string, data: Buffer | string): Promise<void> {
  await publish(path, data, rename);
}

async function orWhenMissing<T>(path: string, read: Promise<T>, fallback: T): Promise<T> {
  try {
    return await read;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return fallback;
    throw fileFailure(path, error);
  }
}

/**
 * Reads synchronously, because objects are small and many. That takes about a fifth of the time of an asynchronous
 * read, which makes four trips to the thread pool.
 */
async function readObject(path: string): Promise<Buffer> {
  await nextTurn();
  return readFileSync(path);
}

async function pack([first, ...others]: string[], data: string): Promise<void> {
  if (first === undefined) return;
  await publish(first, data, rename, true);

  // The pack's name must be on the disk before any entry that it replaces is emptied.
  const folder = await open(dirname(first));
  await folder.sync().finally(() => folder.close());
  await Promise.all(others.map((path) => writeAtomically(path, '')));
}

export function folderStore(root: string): Store {
  return {
    location: root,
    remote: false,
    get: (key) => orWhenMissing(join(root, key), readObject(join(root, key)), null),
    create: (key, data) => publish(join(root, key), data, link),
    put: (key, data) => writeAtomically(join(root, key), data),
    remove: (key) => orWhenMissing(join(root, key), rm(join(root, key), { recursive: true }), undefined),
    pack: (keys, data) =>
      pack(
        keys.map((key) => join(root, key)),
        data,
      ),
    async list(prefix) {
      const names = await orWhenMissing(join(root, prefix), readdir(join(root, prefix)), []);
      return names.filter((name) => !name.startsWith('.'));
    },
  };
}
