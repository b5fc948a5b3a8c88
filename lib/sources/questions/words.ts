const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

/** Between two letters these continue a word, so that a path or a hyphenated name is one word. */
const JOINERS = "./-'\u2019";
const SEPARATOR = 0;
const JOINER = 1;

let characterTable: Uint16Array | undefined;

/** For each UTF-16 code unit: `SEPARATOR`, `JOINER`, or the code of its lower-case form. */
function buildCharacterTable(): Uint16Array {
  const isInWord = /[\p{L}\p{N}\p{M}_]/u;

  return new Uint16Array(0x10000).map((_, code) => {
    const character = String.fromCharCode(code);
    if (JOINERS.includes(character)) return JOINER;
    return isInWord.test(character) ? character.toLowerCase().charCodeAt(0) : SEPARATOR;
  });
}

/**
 * Visits each word of a text as a hash that ignores case, with its offset.
 * It makes no strings, because the leak scan passes a whole repository through it.
 */
export function forEachWord(text: string, call: (hash: number, offset: number) => void): void {
  const table = (characterTable ??= buildCharacterTable());
  let hash = FNV_OFFSET;
  let start = -1;

  for (let offset = 0; offset < text.length; offset++) {
    const code = table[text.charCodeAt(offset)] ?? SEPARATOR;

    if (code > JOINER) {
      if (start < 0) start = offset;
      hash = Math.imul(hash ^ code, FNV_PRIME);
    } else if (start >= 0) {
      const mayJoin = code === JOINER && offset + 1 < text.length;
      if (mayJoin && (table[text.charCodeAt(offset + 1)] ?? SEPARATOR) > JOINER) continue;

      call(hash, start);
      hash = FNV_OFFSET;
      start = -1;
    }
  }
  if (start >= 0) call(hash, start);
}

export function wordHashes(text: string): number[] {
  const hashes: number[] = [];
  forEachWord(text, (hash) => hashes.push(hash));
  return hashes;
}
