import { note } from './terminal.js';

const CLEAR_LINE = '\r\u001B[K';
/** A log gets a line at most this often. */
const LOG_EVERY_MS = 5000;

/** Progress on standard error: one live line on a terminal, and now and then a line in a log. */
export class LiveLine {
  private readonly isLive = process.stderr.isTTY && process.env.TERM !== 'dumb';
  private last = { at: 0, state: '' };

  /** A log gets no line while `state` stays the same. */
  show(line: string, state = line): void {
    if (this.isLive) {
      process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    } else if (state !== this.last.state && Date.now() - this.last.at >= LOG_EVERY_MS) {
      this.last = { at: Date.now(), state };
      note(line);
    }
  }

  clear(): void {
    if (this.isLive) process.stderr.write(CLEAR_LINE);
  }
}
