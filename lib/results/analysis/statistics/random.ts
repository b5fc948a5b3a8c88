// Cached because in a VM context, such as Jest's, looking up a global costs more than the arithmetic in these loops.
const { imul } = Math;

/** A seeded stream of unsigned 32-bit numbers (SplitMix32), so that a report is the same every time. */
export function randomWords(seed: number): () => number {
  let state = seed | 0;

  return () => {
    state = (state + 0x9e3779b9) | 0;
    let word = imul(state ^ (state >>> 16), 0x21f0aaad);
    word = imul(word ^ (word >>> 15), 0x735a2d97);
    return (word ^ (word >>> 15)) >>> 0;
  };
}
