import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_FILE_MB, MEGABYTE } from '../../base/text-file.js';
import type { TextFile } from './build.js';

/** How far git looks for a NUL byte before it calls a file text. */
const SNIFFED_BYTES = 8000;

export function byCodePoint(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

function pathsUnder(root: string, folder = ''): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = folder ? `${folder}/${entry.name}` : entry.name;
    // A name that is not UTF-8 cannot be opened or cited by its decoded form.
    if (entry.name === '.git' || entry.name.includes('\uFFFD')) return [];
    if (entry.isDirectory()) return pathsUnder(root, path);
    return entry.isFile() ? [path] : [];
  });
}

/** The text files under `root`, sorted by path in code point order. A byte-order mark is kept, as character 0. */
export function* textFilesOf(root: string): Generator<TextFile> {
  for (const path of pathsUnder(root).sort(byCodePoint)) {
    if (statSync(join(root, path)).size > MAX_FILE_MB.data * MEGABYTE) continue;

    const bytes = readFileSync(join(root, path));
    if (!bytes.subarray(0, SNIFFED_BYTES).includes(0)) yield { path, text: bytes.toString('utf8') };
  }
}
