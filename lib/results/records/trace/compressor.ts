import { gzipSync } from 'node:zlib';
import { escaped, type SpanPiece } from './otlp.js';

/** gzip looks back no further than this, so a longer block would gain little. */
const BLOCK_CHARACTERS = 32_768;
/** Below this, a text compresses better together with its neighbours. */
const SHORTEST_BLOCK = 4096;
/** Enough to find a conversation's last call among those of a few subagents. */
const RECENT_SPANS = 8;

/** Text as it is written, or a gzip member with the length of its text. */
export type Segment = string | { member: Buffer; length: number };

const compress = (text: string): Segment => ({ member: gzipSync(text), length: text.length });

/**
 * Each call repeats the prompt of the one before. So a long text is cut into blocks, and a block that has been seen is
 * not escaped and compressed again, which is most of the work of writing a trace.
 */
export class Compressor {
  /** The blocks of the last few spans, newest first. */
  private recent: Map<string, Segment>[] = [];

  segmentsOf(span: SpanPiece[]): Segment[] {
    this.recent = [new Map<string, Segment>(), ...this.recent.slice(0, RECENT_SPANS)];
    return span.flatMap((piece) => (typeof piece === 'string' ? piece : this.blocksOf(piece.text)));
  }

  private blocksOf(text: string): Segment[] {
    const segments: Segment[] = [];

    for (let start = 0; start < text.length; start += BLOCK_CHARACTERS) {
      const block = text.slice(start, start + BLOCK_CHARACTERS);
      segments.push(block.length < SHORTEST_BLOCK ? escaped(block) : this.compressed(block));
    }
    return segments;
  }

  private compressed(block: string): Segment {
    const segment = this.recent.find((blocks) => blocks.has(block))?.get(block) ?? compress(escaped(block));
    this.recent[0]?.set(block, segment);
    return segment;
  }
}

/** The segments as gzip members, with each stretch of plain text in one. */
export function membersOf(segments: Segment[]): Buffer {
  const members: Buffer[] = [];
  let plain = '';

  for (const segment of segments) {
    if (typeof segment === 'string') {
      plain += segment;
      continue;
    }
    if (plain !== '') members.push(gzipSync(plain));
    members.push(segment.member);
    plain = '';
  }
  return Buffer.concat(plain === '' ? members : [...members, gzipSync(plain)]);
}
