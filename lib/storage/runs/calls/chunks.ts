import { hash } from 'node:crypto';

/** A stretch of a text, counted in UTF-16 code units as JavaScript strings are. */
export interface Chunk {
  start: number;
  length: number;
  hash: string;
}

const SHORTEST = 64;
const LONGEST = 4096;
/** A cut needs these eight bits of the rolling hash to be zero, so a chunk has about 64 + 256 characters. */
const CUT_MASK = 0xff000000;

/** A fixed random number for each byte value. */
const GEAR = Int32Array.from({ length: 256 }, (_, byte) => hash('sha256', `${byte}`, 'buffer').readInt32LE());

/** The rolling hash depends only on the last 32 characters, so the same text is cut alike wherever it stands. */
function endOfChunk(text: string, start: number): number {
  const limit = Math.min(text.length, start + LONGEST);
  let rolling = 0;

  for (let index = start + SHORTEST - 32; index < limit; index++) {
    rolling = ((rolling << 1) + (GEAR[text.charCodeAt(index) & 0xff] ?? 0)) | 0;
    if ((rolling & CUT_MASK) === 0 && index >= start + SHORTEST) return index + 1;
  }
  return limit;
}

/**
 * Cuts a text where its content says to, so that an edit changes only the chunks that it touches. Nothing here knows
 * an API's shape: a moved cache marker, a changed header or a compacted history is an edit like any other.
 */
export function chunksOf(text: string): Chunk[] {
  // UTF-8 would turn every half of a surrogate pair into the same character, and a cut can fall inside a pair.
  const units = Buffer.from(text, 'utf16le');
  const chunks: Chunk[] = [];

  for (let start = 0; start < text.length;) {
    const end = endOfChunk(text, start);
    const digest = hash('sha256', units.subarray(2 * start, 2 * end), 'base64');
    chunks.push({ start, length: end - start, hash: digest });
    start = end;
  }
  return chunks;
}
