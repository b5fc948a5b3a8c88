import { crc32, gzipSync } from 'node:zlib';
import type { Exchange, ModelCall } from '../../../domain/spending-account.js';
import type { Store } from '../../store/store.js';
import { Chunker, type Chunk } from './chunks.js';
import { callKey, type CallFile, type Copy, type Piece } from './format.js';

/** Where each chunk is stored, by its hash. */
export type Places = Map<string, { call: number; start: number }>;

/** Bounds on memory, of about 30 MB and 6 MB of text. Past one, text is stored once more and shared from there. */
const MOST_OWN_CHUNKS = 100_000;
const MOST_OPENING_CHUNKS = 20_000;

function continues([call, start, length]: Copy, [nextCall, nextStart]: Copy): boolean {
  return call === nextCall && start + length === nextStart;
}

/** Adds a piece, joined to the last one when it continues it. */
function append(pieces: Piece[], piece: Piece): void {
  const last = pieces.at(-1);

  if (typeof last === 'string' && typeof piece === 'string') pieces[pieces.length - 1] = last + piece;
  else if (Array.isArray(last) && Array.isArray(piece) && continues(last, piece)) last[2] += piece[2];
  else pieces.push(piece);
}

/**
 * Stores the calls of one conversation, with its subagents and retries. Each call is one object, which holds its new
 * text and points into earlier calls for the rest. It only points to calls whose write has succeeded, so a crash or a
 * failed write loses that call alone.
 */
export class CallWriter {
  /** Each chunk's latest place, so that a repeated history is one copy from the call before, however long it is. */
  private readonly own: Places = new Map();
  private readonly chunker = new Chunker();

  /** `openings` is shared by a run's writers. It covers first calls, which hold the system prompt and the tools. */
  constructor(
    private readonly store: Store,
    private readonly prefix: string,
    private readonly openings: Places,
  ) {}

  async save(number: number, call: ModelCall, { request, response }: Exchange): Promise<void> {
    const text = request + response;
    const chunks = this.chunker.cut(text);
    const file: CallFile = {
      schema_version: 2,
      ...call,
      pieces: this.piecesOf(number, text, chunks),
      requestLength: request.length,
      crc32: crc32(text),
    };

    const isStored = await this.store.create(callKey(this.prefix, number), gzipSync(JSON.stringify(file)));
    if (isStored) this.remember(number, chunks);
  }

  private piecesOf(number: number, text: string, chunks: Chunk[]): Piece[] {
    const pieces: Piece[] = [];
    const added: Places = new Map();

    for (const { start, length, hash } of chunks) {
      const place = this.own.get(hash) ?? this.openings.get(hash) ?? added.get(hash);
      if (!place) added.set(hash, { call: number, start });
      append(pieces, place ? [place.call, place.start, length] : text.slice(start, start + length));
    }
    return pieces;
  }

  private remember(call: number, chunks: Chunk[]): void {
    if (this.own.size === 0) this.rememberOpening(call, chunks);
    if (this.own.size > MOST_OWN_CHUNKS + chunks.length) this.own.clear();

    // Backwards, so that text which a response echoes is found in the request, next to its neighbours.
    for (const { hash, start } of chunks.toReversed()) this.own.set(hash, { call, start });
  }

  /** Keeps each chunk's first place, so that reading a cell does not lead through every cell before it. */
  private rememberOpening(call: number, chunks: Chunk[]): void {
    if (this.openings.size > MOST_OPENING_CHUNKS) this.openings.clear();

    for (const { hash, start } of chunks.slice(0, MOST_OPENING_CHUNKS)) {
      if (!this.openings.has(hash)) this.openings.set(hash, { call, start });
    }
  }
}
