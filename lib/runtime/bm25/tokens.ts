import type { Chunking } from './chunking.js';

const IDEOGRAPH = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;
const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
const PART_BOUNDARY = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;
const MAY_HAVE_PARTS = /_|.\p{Lu}/u;

export function asciiTokens(text: string): string[] {
  return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
}

/** Words of any script. `parseCellId` and `parse_cell_id` both give `parsecellid`, `parse`, `cell` and `id`. */
function codeTokens(text: string): string[] {
  const tokens: string[] = [];

  for (const word of text.replace(IDEOGRAPH, ' $& ').match(WORD) ?? []) {
    const parts = MAY_HAVE_PARTS.test(word) ? word.split(PART_BOUNDARY).filter(Boolean) : [word];
    if (parts.length > 1) tokens.push(parts.join('').toLowerCase());
    for (const part of parts) tokens.push(part.toLowerCase());
  }
  return tokens;
}

export function tokensOf(text: string, kind: Chunking['tokens']): string[] {
  return kind === 'ascii' ? asciiTokens(text) : codeTokens(text);
}
