/** A list of unsigned 32-bit numbers, at four bytes each. */
export class NumberList {
  length = 0;
  private values = new Uint32Array(1024);

  push(value: number): void {
    if (this.length === this.values.length) {
      const larger = new Uint32Array(this.length * 2);
      larger.set(this.values);
      this.values = larger;
    }
    this.values[this.length++] = value;
  }

  view(): Uint32Array {
    return this.values.subarray(0, this.length);
  }
}

/** Collects the terms of each chunk, and inverts them into a list of chunks for each term. */
export class PostingsBuilder {
  private readonly termIds = new Map<string, number>();
  private readonly chunkCounts: number[] = [];
  /** Triples of a term, a chunk and a count, in order of chunk. */
  private readonly entries = new NumberList();

  add(chunk: number, tokens: readonly string[]): void {
    const counts = new Map<number, number>();
    for (const token of tokens) {
      const term = this.idOf(token);
      counts.set(term, (counts.get(term) ?? 0) + 1);
    }

    for (const [term, count] of counts) {
      this.chunkCounts[term] = (this.chunkCounts[term] ?? 0) + 1;
      this.entries.push(term);
      this.entries.push(chunk);
      this.entries.push(count);
    }
  }

  invert(): { terms: string; dictionary: Uint32Array; postings: Uint32Array } {
    const terms = [...this.termIds.keys()].sort();
    const dictionary = new Uint32Array((terms.length + 1) * 2);
    const nextSlot = new Uint32Array(terms.length);
    let textOffset = 0;
    let slot = 0;

    terms.forEach((text, position) => {
      const term = this.idOf(text);
      nextSlot[term] = slot;
      textOffset += Buffer.byteLength(text);
      slot += this.chunkCounts[term] ?? 0;
      dictionary.set([textOffset, slot], (position + 1) * 2);
    });

    const entries = this.entries.view();
    const postings = new Uint32Array(slot * 2);
    for (let at = 0; at < entries.length; at += 3) {
      const term = entries[at] ?? 0;
      const target = nextSlot[term] ?? 0;
      postings[target * 2] = entries[at + 1] ?? 0;
      postings[target * 2 + 1] = entries[at + 2] ?? 0;
      nextSlot[term] = target + 1;
    }
    return { terms: terms.join(''), dictionary, postings };
  }

  private idOf(token: string): number {
    const known = this.termIds.get(token);
    if (known !== undefined) return known;

    this.termIds.set(token, this.chunkCounts.length);
    return this.chunkCounts.push(0) - 1;
  }
}
