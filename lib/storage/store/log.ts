import pLimit from 'p-limit';
import type * as z from 'zod';
import { InputError } from '../../base/input-error.js';
import { getJson, type Store } from './store.js';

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

  get(number: number): Promise<Entry | null> {
    return getJson(this.store, this.keyOf(number), this.schema);
  }

  /** The entries after number `after`, without applying them. */
  async *read(after = 0): AsyncGenerator<[Entry, number]> {
    let next = after + 1;

    for (let batch = 1; ; batch = Math.min(batch * 2, MOST_READ_AHEAD)) {
      const entries = await Promise.all(Array.from({ length: batch }, (_, index) => this.get(next + index)));
      for (const entry of entries) {
        if (entry === null) return;
        yield [entry, next++];
      }
    }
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
