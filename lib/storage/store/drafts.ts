import { randomUUID } from 'node:crypto';
import { readSync } from 'node:fs';
import { mkdir, open, readFile, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sha256OfFiles } from '../../base/hash.js';
import { codeOf } from '../../base/input-error.js';
import { fileFailure, writeAtomically } from './folder-store.js';

/** A file that is being written, and that no reader sees until it is whole. */
export interface Draft {
  write: (bytes: Buffer) => Promise<void>;
}

export async function holds(path: string, data: Buffer | string): Promise<boolean> {
  // The path may be a pipe or a terminal, which must not be read.
  const found = await stat(path).catch(() => null);
  if (!found?.isFile() || found.size !== Buffer.byteLength(data)) return false;
  return (await readFile(path).catch(() => null))?.equals(Buffer.from(data)) === true;
}

/** Leaves a file that already holds `data` untouched, so that backups and file watchers see no change. */
export async function writeIfChanged(path: string, data: Buffer | string): Promise<void> {
  if (!(await holds(path, data))) await writeAtomically(path, data);
}

export async function hasSha256(path: string, sha256: string): Promise<boolean> {
  return (await sha256OfFiles([path]).catch(() => null)) === sha256;
}

/** Replaces the file at `path` with what `fill` writes, which need not fit in memory. */
export async function writeInPieces<T>(path: string, fill: (draft: Draft) => Promise<T>): Promise<T> {
  const draftPath = join(dirname(path), `.${randomUUID()}`);

  try {
    await mkdir(dirname(path), { recursive: true });
    const file = await open(draftPath, 'wx');
    const result = await fill({ write: (bytes) => file.writeFile(bytes) }).finally(() => file.close());
    await rename(draftPath, path);
    return result;
  } catch (error) {
    throw codeOf(error) === undefined ? error : fileFailure(path, error);
  } finally {
    await rm(draftPath, { force: true });
  }
}

async function holdsLines(path: string, lines: AsyncIterable<string>): Promise<boolean> {
  const file = await open(path).catch(() => null);
  if (!file) return false;

  try {
    for await (const line of lines) {
      const wanted = Buffer.from(line);
      const found = Buffer.alloc(wanted.length);
      if (readSync(file.fd, found) < wanted.length || !found.equals(wanted)) return false;
    }
    return readSync(file.fd, Buffer.alloc(1)) === 0;
  } finally {
    await file.close();
  }
}

/** As `writeIfChanged`, for text that need not fit in memory. `lines` is called again if the file differs. */
export async function writeLinesIfChanged(path: string, lines: () => AsyncIterable<string>): Promise<void> {
  if (await holdsLines(path, lines())) return;

  await writeInPieces(path, async (draft) => {
    for await (const line of lines()) await draft.write(Buffer.from(line));
  });
}
