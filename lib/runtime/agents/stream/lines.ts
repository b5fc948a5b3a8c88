const LINE_FEED = 0x0a;

/**
 * Splits bytes into lines. It cuts at the line-feed byte and decodes whole lines only,
 * so neither U+2028 nor a character that is split between chunks can break one.
 */
export class LineSplitter {
  /** A line was longer than the limit, and was dropped. */
  overflowed = false;
  private pieces: Buffer[] = [];
  private length = 0;

  constructor(private readonly maxLineBytes: number) {}

  /** The lines that `chunk` completes. */
  push(chunk: Buffer): string[] {
    const lines: string[] = [];
    let start = 0;

    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      this.hold(chunk.subarray(start, end));
      lines.push(...this.release());
      start = end + 1;
    }
    this.hold(chunk.subarray(start));
    return lines;
  }

  /** The last line, when the stream ends without a line feed. */
  end(): string[] {
    return this.length === 0 ? [] : this.release();
  }

  private hold(piece: Buffer): void {
    this.length += piece.length;

    if (this.length <= this.maxLineBytes) {
      this.pieces.push(piece);
    } else {
      this.overflowed = true;
      this.pieces = [];
    }
  }

  private release(): string[] {
    const lines = this.length <= this.maxLineBytes ? [Buffer.concat(this.pieces).toString('utf8')] : [];
    this.pieces = [];
    this.length = 0;
    return lines;
  }
}
