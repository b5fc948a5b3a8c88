import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { canonicalJson, sha256 } from '../../base/hash.js';
import type { DatasetDetails } from '../../domain/dataset-details.js';
import type { Corpus } from './dataset.js';

export function describeCorpus(id: string, corpus: Corpus): DatasetDetails['corpora'][number] {
  const hashes = Object.fromEntries([...corpus].map(([path, text]) => [path, sha256(text)]));
  const bytes = [...corpus.values()].reduce((total, text) => total + Buffer.byteLength(text), 0);
  return { id, n_documents: corpus.size, bytes, sha256: sha256(canonicalJson(hashes)) };
}

/** Creates `folder` with `write`, unless it exists. It is built elsewhere and renamed, so it is never half-written. */
export async function ensureFolder(folder: string, write: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(folder)) return;

  const draft = `${folder}.${randomUUID()}`;
  await mkdir(draft, { recursive: true });
  try {
    await write(draft);
    await rename(draft, folder);
  } catch (error) {
    // Another process that got there first made the same content.
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

export function writeCorpus(folder: string, corpus: Corpus): Promise<void> {
  return ensureFolder(folder, async (draft) => {
    for (const [path, text] of corpus) {
      await mkdir(dirname(join(draft, path)), { recursive: true });
      await writeFile(join(draft, path), text);
    }
  });
}
