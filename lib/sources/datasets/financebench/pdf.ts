import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import * as z from 'zod';
import { sha256 } from '../../../base/hash.js';
import { InputError, messageOf } from '../../../base/input-error.js';
import { displayPath } from '../../../base/text-file.js';
import { folderStore } from '../../../storage/store/folder-store.js';
import { getJson } from '../../../storage/store/store.js';
import type { ReadContext } from '../dataset.js';

const cachedSchema = z.object({ schema_version: z.literal(1), pages: z.array(z.string()) });

async function extractPages(bytes: Buffer): Promise<string[]> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });

  try {
    // A font with no Unicode map can give NUL, which would make the page look like a binary file.
    const pages = (await extractText(pdf)).text.map((page) => page.replaceAll('\0', ''));
    if (pages.every((page) => page.trim() === '')) throw new Error('it has no text');
    return pages;
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** The text of each page. It is cached by the file's hash, since a long filing takes seconds to read. */
export async function pagesOf(file: string, { cacheDir, progress }: ReadContext): Promise<string[]> {
  const bytes = await readFile(file);
  const cache = folderStore(cacheDir);
  const key = `pages/${sha256(bytes)}.json`;

  const cached = await getJson(cache, key, cachedSchema).catch(() => null);
  if (cached) return cached.pages;

  progress(`Reading ${basename(file)}`);
  const pages = await extractPages(bytes).catch((error: unknown) => {
    throw new InputError(`this PDF cannot be read (${messageOf(error)}). Replace it with a whole copy.`, {
      file: displayPath(file),
    });
  });
  await cache.put(key, JSON.stringify({ schema_version: 1, pages }));
  return pages;
}
