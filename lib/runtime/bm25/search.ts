import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/input-error.js';
import type { Hit } from './hits.js';
import { CHUNK_FIELDS, INDEX_FILES, INDEX_VERSION, type ChunkField, type IndexManifest } from './layout.js';
import { tokensOf } from './tokens.js';

const K1 = 1.2;
const B = 0.75;
/** Scores equal to nine decimals are a tie, so that the order of additions never decides a rank. */
const TIE_SCALE = 1e9;
const POSTING_BYTES = 8;

function numbersOf(bytes: Uint8Array): Uint32Array {
  return new Uint32Array(new Uint8Array(bytes).buffer);
}

/** The `k` best chunks with a score, best first. A tie goes to the earlier chunk. */
function best(scores: Float64Array, k: number): number[] {
  const top: { chunk: number; rounded: number }[] = [];

  scores.forEach((score, chunk) => {
    const rounded = Math.round(score * TIE_SCALE);
    if (score === 0 || rounded <= (top[k - 1]?.rounded ?? -1)) return;
    top.splice(top.findLastIndex((entry) => entry.rounded >= rounded) + 1, 0, { chunk, rounded });
    top.length = Math.min(top.length, k);
  });
  return top.map(({ chunk }) => chunk);
}

/** A built index. Postings and text stay on disk until a query needs them. */
export class Bm25Index {
  private readonly manifest: IndexManifest;
  private readonly chunks: Uint32Array;
  private readonly dictionary: Uint32Array;
  private readonly terms: Buffer;

  constructor(private readonly folder: string) {
    const read = (name: string) => readFileSync(join(folder, name));
    if (!existsSync(join(folder, INDEX_FILES.manifest))) {
      throw new InputError(`There is no finished index in ${folder}. Run "build" first.`);
    }

    this.manifest = JSON.parse(read(INDEX_FILES.manifest).toString('utf8')) as IndexManifest;
    if (this.manifest.schema_version !== INDEX_VERSION) {
      throw new InputError(`Another version of Assay built the index in ${folder}. Run "build" again.`);
    }
    this.chunks = numbersOf(read(INDEX_FILES.chunks));
    this.dictionary = numbersOf(read(INDEX_FILES.dictionary));
    this.terms = read(INDEX_FILES.terms);
  }

  /** Okapi BM25 with Lucene's idf, counting each distinct term of the query once. */
  search(query: string, k: number): Hit[] {
    const { chunks: total, tokens, chunking } = this.manifest;
    const scores = new Float64Array(total);

    for (const term of new Set(tokensOf(query, chunking.tokens))) {
      const postings = this.postingsOf(term);
      const holders = postings.length / 2;
      const idf = Math.log(1 + (total - holders + 0.5) / (holders + 0.5));

      for (let at = 0; at < postings.length; at += 2) {
        const chunk = postings[at] ?? 0;
        const count = postings[at + 1] ?? 0;
        const relativeLength = this.field(chunk, 'tokens') / (tokens / total);
        const saturated = (count * (K1 + 1)) / (count + K1 * (1 - B + B * relativeLength));
        scores[chunk] = (scores[chunk] ?? 0) + idf * saturated;
      }
    }
    return best(scores, k).map((chunk) => this.hitOf(chunk));
  }

  private field(chunk: number, name: ChunkField): number {
    return this.chunks[chunk * CHUNK_FIELDS.length + CHUNK_FIELDS.indexOf(name)] ?? 0;
  }

  private hitOf(chunk: number): Hit {
    const field = (name: ChunkField) => this.field(chunk, name);
    return {
      path: this.manifest.files[field('file')] ?? '',
      firstLine: field('firstLine'),
      lastLine: field('lastLine'),
      start: field('start'),
      end: field('end'),
      text: this.readPart(INDEX_FILES.text, field('textOffset'), field('textBytes')).toString('utf8'),
    };
  }

  private postingsOf(term: string): Uint32Array {
    let low = 0;
    let high = this.dictionary.length / 2 - 1;

    while (low < high) {
      const middle = (low + high) >>> 1;
      const [textStart, first = 0, textEnd, last = 0] = this.dictionary.subarray(middle * 2, middle * 2 + 4);
      const found = this.terms.toString('utf8', textStart, textEnd);

      if (found === term) {
        return numbersOf(
          this.readPart(INDEX_FILES.postings, first * POSTING_BYTES, (last - first) * POSTING_BYTES),
        );
      }
      if (found < term) low = middle + 1;
      else high = middle;
    }
    return new Uint32Array();
  }

  private readPart(name: string, offset: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    const file = openSync(join(this.folder, name), 'r');

    try {
      if (readSync(file, bytes, 0, length, offset) === length) return bytes;
    } finally {
      closeSync(file);
    }
    throw new InputError('this file is cut short. Delete its folder, and the index is built again.', {
      file: join(this.folder, name),
    });
  }
}
