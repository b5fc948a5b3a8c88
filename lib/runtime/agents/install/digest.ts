import { createReadStream, type Stats } from 'node:fs';
import { lstat, readdir, readlink, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { contentKey, sha256 } from '../../../base/hash.js';

/** What changes by itself beside a program, and is no part of it. */
const NOT_PROGRAM = /^(\.git|\.assay|\.cache|__pycache__|\.DS_Store)$|\.(log|pyc|sw[op])$/;
/** A larger file, such as a model's weights, is known by its size and by this much of its start. */
const HASHED_BYTES = 16 * 1024 * 1024;

const hashes = new Map<string, { stamp: string; hash: string }>();
const reading = pLimit(4);

/** Changes whenever the file is written or replaced. */
export function stampOf({ ino, size, ctimeMs }: Stats): string {
  return [ino, size, ctimeMs].join();
}

async function hashOfFile(path: string, stats: Stats): Promise<string> {
  const stamp = stampOf(stats);
  const earlier = hashes.get(path);
  if (earlier?.stamp === stamp) return earlier.hash;

  const read = async () => sha256(await buffer(createReadStream(path, { end: HASHED_BYTES - 1 })));
  const hash = `${stats.size} ${await reading(read)}`;
  hashes.set(path, { stamp, hash });
  return hash;
}

async function contentOf(path: string): Promise<string> {
  const stats = await lstat(path);
  if (stats.isFile()) return hashOfFile(path, stats);
  if (stats.isSymbolicLink()) return readlink(path);
  if (!stats.isDirectory()) return 'special';

  const names = (await readdir(path)).filter((name) => !NOT_PROGRAM.test(name)).sort();
  const contents = await Promise.all(
    names.map((name) => contentOf(join(path, name)).catch(() => 'unreadable')),
  );
  return contentKey([names, contents]);
}

/** A hash of a file's or a folder's content. A file is read again only when it has been written since. */
export function digestOf(path: string): Promise<string> {
  return realpath(path)
    .then(contentOf)
    .catch(() => 'unreadable');
}
