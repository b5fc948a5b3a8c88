import { crc32 } from 'node:zlib';
import { InputError } from '../../../base/input-error.js';
import { getGzippedJson, type Store } from '../../store/store.js';
import { callFileSchema, callKey, type CallFile, type Piece, type StoredCall } from './format.js';

/** How many whole texts are kept. A call mostly copies from the one before it, or from one of a few subagents. */
const RECENT_CALLS = 8;

const CHANGED = 'this call, or one that it shares text with, has changed since it was stored.';

const lengthOf = (piece: Piece) => (typeof piece === 'string' ? piece.length : piece[2]);

function piecesIn(file: CallFile): Piece[] {
  return file.schema_version === 1 ? [file.request, file.response] : file.pieces;
}

/** The pieces that make up one stretch of the text that `pieces` make. */
function slice(pieces: Piece[], start: number, length: number): Piece[] {
  const sliced: Piece[] = [];
  let offset = 0;

  for (const piece of pieces) {
    if (offset >= start + length) break;
    const from = Math.max(start - offset, 0);
    const to = Math.min(start + length - offset, lengthOf(piece));
    offset += lengthOf(piece);
    if (from >= to) continue;

    sliced.push(typeof piece === 'string' ? piece.slice(from, to) : [piece[0], piece[1] + from, to - from]);
  }
  return sliced;
}

/** Reads calls in any order, and fastest in the order of their conversation. It keeps the new text of each. */
export class CallReader {
  private readonly pieces = new Map<number, Piece[]>();
  private readonly recent = new Map<number, string>();

  constructor(
    private readonly store: Store,
    private readonly prefix: string,
  ) {}

  /** The call's object as it is stored. Null for a call whose process died before it ended. */
  fetch(number: number): Promise<CallFile | null> {
    return getGzippedJson(this.store, callKey(this.prefix, number), callFileSchema, 2);
  }

  async read(number: number): Promise<StoredCall | null> {
    const file = await this.fetch(number);
    return file && this.restore(number, file);
  }

  /** Puts a fetched call's bodies together, and checks that they are the ones that were stored. */
  async restore(number: number, file: CallFile): Promise<StoredCall> {
    if (file.schema_version === 1) return file as CallFile & StoredCall;

    const { pieces, requestLength, crc32: expected, ...call } = file;
    this.pieces.set(number, pieces);
    const text = await this.textOf(number, pieces);
    if (crc32(text) !== expected) throw this.damage(number, CHANGED);

    this.recent.set(number, text);
    for (const old of [...this.recent.keys()].slice(0, -RECENT_CALLS)) this.recent.delete(old);
    const bodies = { request: text.slice(0, requestLength), response: text.slice(requestLength) };
    return { ...call, ...bodies } as typeof call & StoredCall;
  }

  private async textOf(number: number, pieces: Piece[]): Promise<string> {
    const texts: string[] = [];
    const stack = pieces.toReversed().map((piece) => ({ piece, depth: 0 }));

    for (let next = stack.pop(); next; next = stack.pop()) {
      const { piece, depth } = next;
      if (typeof piece === 'string') {
        texts.push(piece);
        continue;
      }
      // Copies lead through each call at most twice. More means a circle, as when one file was copied over another.
      if (depth > 2 * this.pieces.size) throw this.damage(number, CHANGED);

      const [source, start, length] = piece;
      const from = slice(await this.sourceOf(source, number), start, length);
      for (const part of from.reverse()) stack.push({ piece: part, depth: depth + 1 });
    }
    return texts.join('');
  }

  private async sourceOf(source: number, wantedBy: number): Promise<Piece[]> {
    const whole = this.recent.get(source);
    if (whole !== undefined) return [whole];
    return this.pieces.get(source) ?? this.load(source, wantedBy);
  }

  private async load(source: number, wantedBy: number): Promise<Piece[]> {
    const file = await this.fetch(source);
    if (!file) throw this.damage(source, `this call is missing, and call ${wantedBy} shares its text.`);

    this.pieces.set(source, piecesIn(file));
    return piecesIn(file);
  }

  private damage(number: number, problem: string): InputError {
    const file = `${this.store.location}/${callKey(this.prefix, number)}`;
    return new InputError(`${problem} Restore it from a copy.`, { file });
  }
}
