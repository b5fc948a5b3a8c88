import type { LeakProbe } from '../../domain/item.js';
import { promptStem } from './prompt-stem.js';
import { forEachWord, wordHashes } from './words.js';

const WINDOW_WORDS = 5;
const FEWEST_CONTENT_WORDS = 3;
const VOCABULARY_MASK = 0xfffff;

const STOP_WORDS = `a an and any are as at be been but by can could did do does each for from had has have how
  i if in into is it its not of on or so than that the their them then there these they this those to was were
  what when where which who why will with would you`;

/** One prompt or note, and how many distinct windows it has. */
export interface IndexedPassage {
  item: string;
  windows: number;
}

/** How much of a passage a text holds, and where it first does. */
export interface Overlap {
  passage: IndexedPassage;
  held: number;
  offset: number;
}

function windowsOf(text: string, stopWords: Set<number>): number[][] {
  const words = wordHashes(promptStem(text));
  const hasContent = (window: number[]) =>
    window.filter((word) => !stopWords.has(word)).length >= FEWEST_CONTENT_WORDS;

  return words
    .slice(WINDOW_WORDS - 1)
    .map((_, start) => words.slice(start, start + WINDOW_WORDS))
    .filter(hasContent);
}

/** The bytes of a window's hashes, as a short string. A large set has millions of windows. */
function keyOf(window: number[]): string {
  return Buffer.from(Int32Array.from(window).buffer).toString('latin1');
}

/** The five-word windows of a set's prompts and notes. A text is read once, however many questions there are. */
export class WindowIndex {
  private readonly passages = new Map<string, IndexedPassage[]>();
  /** Marks the words that occur in any window; only a run of five such words is looked up. */
  private readonly vocabulary = new Uint8Array(VOCABULARY_MASK + 1);

  constructor(probes: readonly LeakProbe[]) {
    const stopWords = new Set(wordHashes(STOP_WORDS));

    for (const { item, texts } of probes) {
      for (const text of texts) this.add(item, windowsOf(text, stopWords));
    }
  }

  private add(item: string, windows: number[][]): void {
    const keys = new Set(windows.map(keyOf));
    const passage = { item, windows: keys.size };

    for (const key of keys) {
      const others = this.passages.get(key);
      if (others) others.push(passage);
      else this.passages.set(key, [passage]);
    }
    for (const word of windows.flat()) this.vocabulary[word & VOCABULARY_MASK] = 1;
  }

  /** The offset at which each window of the index first occurs in a text. */
  private windowsIn(text: string): Map<string, number> {
    const found = new Map<string, number>();
    const words = new Int32Array(WINDOW_WORDS);
    const offsets = new Int32Array(WINDOW_WORDS);
    let run = 0;

    forEachWord(text, (hash, offset) => {
      if (!this.vocabulary[hash & VOCABULARY_MASK]) {
        run = 0;
        return;
      }

      words[run % WINDOW_WORDS] = hash;
      offsets[run % WINDOW_WORDS] = offset;
      if (++run < WINDOW_WORDS) return;

      const oldest = run % WINDOW_WORDS;
      const key = keyOf([...words.subarray(oldest), ...words.subarray(0, oldest)]);
      if (this.passages.has(key) && !found.has(key)) found.set(key, offsets[oldest] ?? offset);
    });
    return found;
  }

  overlapsWith(text: string): Overlap[] {
    const overlaps = new Map<IndexedPassage, Overlap>();

    for (const [key, offset] of this.windowsIn(text)) {
      for (const passage of this.passages.get(key) ?? []) {
        const overlap = overlaps.get(passage) ?? { passage, held: 0, offset };
        overlap.held++;
        overlaps.set(passage, overlap);
      }
    }
    return [...overlaps.values()];
  }
}
