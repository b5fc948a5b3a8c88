import { appendFileSync, closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/input-error.js';
import { chunksOf, type Chunking } from './chunking.js';
import { CHUNK_FIELDS, INDEX_FILES, INDEX_VERSION, type IndexManifest } from './layout.js';
import { NumberList, PostingsBuilder } from './postings.js';
import { tokensOf } from './tokens.js';

const MOST_TEXT_BYTES = 2 ** 32 - 1;

export interface TextFile {
  path: string;
  text: string;
}

/** The index holds the files' text, so serving it needs nothing else. */
export async function buildIndex(
  files: Iterable<TextFile> | AsyncIterable<TextFile>,
  indexDir: string,
  chunking: Chunking,
): Promise<IndexManifest> {
  const manifest: IndexManifest = {
    schema_version: INDEX_VERSION,
    chunking,
    files: [],
    chunks: 0,
    tokens: 0,
  };
  const chunkTable = new NumberList();
  const builder = new PostingsBuilder();
  let textOffset = 0;

  mkdirSync(indexDir, { recursive: true });
  rmSync(join(indexDir, INDEX_FILES.manifest), { force: true });
  const textFile = openSync(join(indexDir, INDEX_FILES.text), 'w');

  try {
    for await (const { path, text } of files) {
      const file = manifest.files.push(path) - 1;
      // The path is indexed with every chunk, because a source file's name says much about its content.
      const pathTokens = chunking.tokens === 'code' ? tokensOf(path, 'code') : [];

      for (const chunk of chunksOf(text, chunking)) {
        const tokens = tokensOf(chunk.text, chunking.tokens).concat(pathTokens);
        const bytes = Buffer.from(chunk.text);
        const record = { ...chunk, file, textOffset, textBytes: bytes.length, tokens: tokens.length };

        for (const field of CHUNK_FIELDS) chunkTable.push(record[field]);
        builder.add(manifest.chunks++, tokens);
        appendFileSync(textFile, bytes);
        manifest.tokens += tokens.length;
        textOffset += bytes.length;
      }
      if (textOffset > MOST_TEXT_BYTES) {
        throw new InputError('bm25 indexes up to 4 GB of text. Leave some out with "sandbox.exclude".');
      }
    }
  } finally {
    closeSync(textFile);
  }

  const { terms, dictionary, postings } = builder.invert();
  writeFileSync(join(indexDir, INDEX_FILES.chunks), chunkTable.view());
  writeFileSync(join(indexDir, INDEX_FILES.terms), terms);
  writeFileSync(join(indexDir, INDEX_FILES.dictionary), dictionary);
  writeFileSync(join(indexDir, INDEX_FILES.postings), postings);
  writeFileSync(join(indexDir, INDEX_FILES.manifest), JSON.stringify(manifest));
  return manifest;
}
