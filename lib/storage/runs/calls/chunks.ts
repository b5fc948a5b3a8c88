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

/** UTF-8 would turn every half of a surrogate pair into the same character, and a cut can fall inside a pair. */
const hashOf = (text: string) => hash('sha256', Buffer.from(text, 'utf16le'), 'base64');

/**
 * Cuts texts where their content says to, so that an edit changes only the chunks that it touches. Nothing here knows
 * an API's shape: a moved cache marker, a changed header or a compacted history is an edit like any other.
 */
export class Chunker {
  /** The chunks of the last text, each under the hash of the one before it. */
  private following = new Map<string | undefined, { text: string; hash: string }>();

  cut(text: string): Chunk[] {
    const chunks: Chunk[] = [];
    const following: typeof this.following = new Map();

    for (let start = 0; start < text.length;) {
      const before = chunks.at(-1)?.hash;
      const next = this.chunkAt(text, start, before);
      chunks.push({ start, length: next.text.length, hash: next.hash });
      start += next.text.length;
      // The last chunk ends with its text, not where its content says.
      if (start < text.length) following.set(before, next);
    }
    this.following = following;
    return chunks;
  }

  /** Most of a request repeats the last one, and comparing is many times faster than cutting and hashing again. */
  private chunkAt(text: string, start: number, before: string | undefined) {
    const expected = this.following.get(before);
    const found = text.slice(start, start + (expected?.text.length ?? 0));
    if (found === expected?.text) return { text: found, hash: expected.hash };

    const cut = text.slice(start, endOfChunk(text, start));
    return { text: cut, hash: hashOf(cut) };
  }
}
