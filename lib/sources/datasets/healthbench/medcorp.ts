import { join } from 'node:path';
import * as z from 'zod';
import { contentKey, sha256OfFiles } from '../../../base/hash.js';
import { buildIndex, type TextFile } from '../../../runtime/bm25/build.js';
import type { Chunking } from '../../../runtime/bm25/chunking.js';
import { INDEX_VERSION } from '../../../runtime/bm25/layout.js';
import { Bm25Index } from '../../../runtime/bm25/search.js';
import { ensureFolder } from '../corpus.js';
import type { Corpus, ReadContext } from '../dataset.js';
import { listRequired } from '../files/data-files.js';
import { readJsonLines } from '../files/read.js';

const PASSAGE_FILE = /(?:^|\/)chunk\/[^/]+\.jsonl$/;

const PASSAGES_PER_QUESTION = 32;
const WHOLE_PASSAGES: Chunking = { characters: Number.MAX_SAFE_INTEGER, overlap: 0, tokens: 'ascii' };

const passageSchema = z.object({ id: z.string().min(1), contents: z.string() });

async function* passagesIn(files: readonly string[]): AsyncGenerator<TextFile> {
  for (const file of files) {
    for (const { id, contents } of await readJsonLines(file, passageSchema)) {
      yield { path: `passage-${encodeURIComponent(id)}.txt`, text: contents };
    }
  }
}

/** MedCorp is too large to ingest, so the corpus is the best BM25 passages of every query, pooled. */
export async function poolPassages(context: ReadContext, queries: readonly string[]): Promise<Corpus> {
  const paths = await listRequired(context.files, PASSAGE_FILE, 'textbooks/chunk/<book>.jsonl of MedCorp');
  const files: string[] = [];
  for (const path of paths) files.push(await context.files.get(path));

  const key = contentKey([INDEX_VERSION, await sha256OfFiles(files)]);
  const folder = join(context.cacheDir, 'medcorp', key);
  await ensureFolder(folder, async (draft) => {
    context.progress('Indexing the MedCorp passages, once');
    await buildIndex(passagesIn(files), draft, WHOLE_PASSAGES);
  });

  const index = new Bm25Index(folder);
  const hits = queries.flatMap((query) => index.search(query, PASSAGES_PER_QUESTION));
  return new Map(hits.map(({ path, text }) => [path, text]));
}
