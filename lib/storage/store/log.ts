import pLimit from 'p-limit';
import type * as z from 'zod';
import { InputError } from '../../base/input-error.js';
import { parseJson } from '../../base/json.js';
import { isPack, PACK_ENTRIES, packStart, readPack, writePack } from './packs.js';
import { parseStored, type Store } from './store.js';

const MOST_READ_AHEAD = 64;

/**
 * An append-only log of numbered entries, which any number of processes can write to. A writer chooses its entry after
 * reading entries 1 to n, and creates it as n + 1. If that number is taken, it catches up and chooses again.
 */
export class Log<Entry> {
  private length = 0;
  private isChecked = false;
  private readonly inTurn = pLimit(1);

  /** `apply` sees every entry once, in order, whoever wrote it. */
  constructor(
    private readonly store: Store,
    private readonly prefix: string,
    private readonly schema: z.ZodType<Entry>,
    private readonly apply: (entry: Entry, number: number) => void,
  ) {}

  async get(number: number): Promise<Entry | null> {
    const bytes = await this.store.get(this.keyOf(number));
    return bytes && ((await this.entriesFrom(number, bytes))[0] ?? null);
  }

  /** The entries after number `after`, without applying them. */
  async *read(after = 0): AsyncGenerator<[Entry, number]> {
    let next = after + 1;

    for (let batch = 1; ;) {
      const keys = Array.from({ length: batch }, (_, index) => this.keyOf(next + index));
      batch = Math.min(batch * 2, MOST_READ_AHEAD);

      for (const bytes of await Promise.all(keys.map((key) => this.store.get(key)))) {
        if (bytes === null) return;
        const entries = await this.entriesFrom(next, bytes);
        for (const entry of entries) yield [entry, next++];
        if (entries.length === 1) continue;

        batch = 1;
        break;
      }
    }
  }

  /** Packs the entries that end with `number`, if they fill a pack. A failure only leaves them as they were. */
  async packUpTo(number: number): Promise<void> {
    if (!this.store.pack || number % PACK_ENTRIES !== 0) return;

    const keys = Array.from({ length: PACK_ENTRIES }, (_, index) => this.keyOf(packStart(number) + index));
    await writePack(this.store, keys).catch(() => undefined);
  }

  /** Passes every entry to `call`, from the first, without changing this log's own state. */
  replay(call: (entry: Entry) => void): Promise<void> {
    return new Log(this.store, this.prefix, this.schema, call).refresh();
  }

  /** Catches up with other writers. */
  refresh(): Promise<void> {
    return this.inTurn(() => this.catchUp());
  }

  /** Appends what `decide` returns and gives its number. Null when `decide` returns null even after catching up. */
  append(decide: () => Entry | null): Promise<number | null> {
    return this.inTurn(async () => {
      if (!this.isChecked || decide() === null) await this.catchUp();

      for (let entry = decide(); entry !== null; entry = decide()) {
        if (await this.store.create(this.keyOf(this.length + 1), JSON.stringify(entry))) {
          this.apply(entry, ++this.length);
          return this.length;
        }
        await this.catchUp();
      }
      return null;
    });
  }

  /** Entry `number`, whose object holds `bytes`, and the entries after it if it is in a pack. */
  private async entriesFrom(number: number, bytes: Buffer): Promise<Entry[]> {
    const value = parseJson(bytes.toString('utf8'));
    const start = packStart(number);
    const isPacked = bytes.length === 0 || isPack(value);
    const packed = isPacked ? await readPack(this.store, this.keyOf(start)) : null;

    if (!packed) return [parseStored(this.store, this.keyOf(number), value, this.schema)];
    return packed
      .slice(number - start)
      .map((entry) => parseStored(this.store, this.keyOf(start), entry, this.schema));
  }

  private async catchUp(): Promise<void> {
    const listed = this.isChecked ? [] : await this.store.list(this.prefix);

    for await (const [entry, number] of this.read(this.length)) {
      this.apply(entry, number);
      this.length = number;
    }

    // Reading stops at the first gap, which would silently drop everything after a lost entry.
    if (listed.some((name) => Number.parseInt(name, 10) > this.length)) {
      const file = `${this.store.location}/${this.keyOf(this.length + 1)}`;
      throw new InputError('this entry is missing, though later ones exist. Restore it from a copy.', {
        file,
      });
    }
    this.isChecked = true;
  }

  private keyOf(number: number): string {
    return `${this.prefix}/${String(number).padStart(8, '0')}.json`;
  }
}
