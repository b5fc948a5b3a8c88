import * as z from 'zod';
import { parseJsonDocument } from '../../base/document.js';
import { strictObject, validate } from '../../base/validate.js';

const size = z.number().int().positive();

const chunkingSchema = strictObject({
  /** A chunk ends at this many characters, or sooner at `lines` lines. */
  characters: size.default(2000),
  lines: size.optional(),
  /** Characters that a fixed-size chunk shares with the one before. */
  overlap: z.number().int().nonnegative().default(0),
  tokens: z.enum(['code', 'ascii']).default('code'),
})
  .refine(({ overlap, characters }) => overlap < characters, '"overlap" must be less than "characters".')
  .refine(({ overlap, lines }) => overlap === 0 || !lines, 'give "overlap" or "lines", not both.');
export type Chunking = z.infer<typeof chunkingSchema>;

export const CODE_CHUNKING: Chunking = { characters: 2000, lines: 40, overlap: 0, tokens: 'code' };
export const DATASET_CHUNKING: Chunking = { characters: 500, overlap: 0, tokens: 'ascii' };

/** Reads the value of `ASSAY_CHUNKING`. */
export function parseChunking(json: string | undefined): Chunking {
  if (!json) return CODE_CHUNKING;
  return validate(parseJsonDocument(json, 'the chunking of bm25'), chunkingSchema);
}

/** A part of a file. The span is half-open and counts code points; lines count from 1. */
export interface Chunk {
  text: string;
  start: number;
  end: number;
  firstLine: number;
  lastLine: number;
}

/** A place in a text, as a string index, a count of code points and a line. */
interface Position {
  index: number;
  point: number;
  line: number;
}

const LINE_FEED = 10;

/** Moves on by `characters`. With `lines`, it stops at the end of a line where it can. */
function advance(text: string, from: Position, characters: number, lines?: number): Position {
  let { index, point, line } = from;
  let lineStart: Position | undefined;

  while (index < text.length && point - from.point < characters) {
    const code = text.codePointAt(index) ?? 0;
    index += code > 0xffff ? 2 : 1;
    point++;
    if (code !== LINE_FEED) continue;

    line++;
    if (lines === undefined) continue;
    lineStart = { index, point, line };
    if (line - from.line === lines) break;
  }
  return index < text.length && lineStart ? lineStart : { index, point, line };
}

export function* chunksOf(text: string, { characters, lines, overlap }: Chunking): Generator<Chunk> {
  let from: Position = { index: 0, point: 0, line: 1 };

  while (from.index < text.length) {
    const to = advance(text, from, characters, lines);
    const endsLine = text.charCodeAt(to.index - 1) === LINE_FEED;
    yield {
      text: text.slice(from.index, to.index),
      start: from.point,
      end: to.point,
      firstLine: from.line,
      lastLine: endsLine ? to.line - 1 : to.line,
    };

    from = overlap > 0 && to.index < text.length ? advance(text, from, characters - overlap) : to;
  }
}
