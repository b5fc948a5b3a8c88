import { stemmer } from 'stemmer';
import { asciiTokens } from '../../../runtime/bm25/tokens.js';
import { ratio } from '../grading/retrieval.js';

const LONGEST_UNSTEMMED = 3;

function stemsOf(text: string): string[] {
  return asciiTokens(text).map((token) => (token.length > LONGEST_UNSTEMMED ? stemmer(token) : token));
}

function longestCommonSubsequence(a: readonly string[], b: readonly string[]): number {
  let previous = new Uint32Array(b.length + 1);

  for (const token of a) {
    const row = new Uint32Array(b.length + 1);
    b.forEach((other, index) => {
      const skipping = Math.max(row[index] ?? 0, previous[index + 1] ?? 0);
      row[index + 1] = token === other ? (previous[index] ?? 0) + 1 : skipping;
    });
    previous = row;
  }
  return previous[b.length] ?? 0;
}

/** The F-measure of ROUGE-L (Lin, 2004), over Porter stems. */
export function rougeL(answer: string, reference: string): number {
  const [a, b] = [stemsOf(answer), stemsOf(reference)];
  return ratio(2 * longestCommonSubsequence(a, b), a.length + b.length);
}
