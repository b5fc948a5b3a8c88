import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { link, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf, messageOf } from '../../base/input-error.js';
import { DiskFull, StoreError, type Store } from './store.js';

function failure(path: string, error: unknown): StoreError {
  if (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT') {
    return new DiskFull(`The disk that holds ${path} is full. Free some space, then run "assay resume".`);
  }
  return new StoreError(`Cannot use ${path}: ${messageOf(error)}`);
}

/**
 * Writes a temporary file beside `path` and then moves it into place, so that no reader sees part of an object. `move`
 * is `rename` to replace an object, or `link` to create one, which gives false if `path` exists.
 */
async function publish(path: string, data: Buffer | string, move: typeof link): Promise<boolean> {
  const draft = join(dirname(path), `.${randomUUID()}`);

  try {
    // Created objects are results and ledger entries, so they are flushed: a power cut must not leave them empty.
    const write = () => writeFile(draft, data, { flush: move === link });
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
    throw failure(path, error);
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
    throw failure(path, error);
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

export function folderStore(root: string): Store {
  return {
    location: root,
    remote: false,
    get: (key) => orWhenMissing(join(root, key), readObject(join(root, key)), null),
    create: (key, data) => publish(join(root, key), data, link),
    put: (key, data) => writeAtomically(join(root, key), data),
    async list(prefix) {
      const names = await orWhenMissing(join(root, prefix), readdir(join(root, prefix)), []);
      return names.filter((name) => !name.startsWith('.'));
    },
  };
}
