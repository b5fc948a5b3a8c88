import type { Chunking } from './chunking.js';

export const INDEX_VERSION = 1;

/** The files of an index. The tables are unsigned 32-bit numbers, so that opening one parses almost nothing. */
export const INDEX_FILES = {
  /** Written last: an index without it is unfinished. */
  manifest: 'index.json',
  /** One record of `CHUNK_FIELDS` for each chunk. */
  chunks: 'chunks.bin',
  /** The chunks' text, end to end. */
  text: 'text.bin',
  /** The terms' text, sorted and end to end. */
  terms: 'terms.bin',
  /** Where each term's text and postings begin, and a last pair for where they end. */
  dictionary: 'dictionary.bin',
  /** For each term, pairs of a chunk and the term's count in it. */
  postings: 'postings.bin',
} as const;

export const CHUNK_FIELDS = [
  'file',
  'start',
  'end',
  'firstLine',
  'lastLine',
  'textOffset',
  'textBytes',
  'tokens',
] as const;
export type ChunkField = (typeof CHUNK_FIELDS)[number];

export interface IndexManifest {
  schema_version: number;
  chunking: Chunking;
  files: string[];
  chunks: number;
  tokens: number;
}
