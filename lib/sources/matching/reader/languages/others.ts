import type { Language } from './language.js';

/** A language of which only the words for denying and choosing are known. */
function basic(common: string, not: string, and: string, or: string, turn: string): Language {
  return {
    common,
    hasDecimalComma: true,
    numbers: 'zero=0',
    units: 'ms=ms',
    cues: { not, absent: not, and, or, turn },
  };
}

export const others = [
  basic(
    'het, een, van, niet, geen, deze, dit, er, wordt, bestand',
    'niet, geen, nergens, in plaats van',
    'en',
    'of',
    'maar',
  ),
  basic(
    'är, och, inte, det, finns, ingen, här, som',
    'inte, ingen, inget, inga, saknas',
    'och',
    'eller',
    'men, utan',
  ),
  basic(
    'nie, jest, się, w, tym, ma, pliku, brak',
    'nie, brak, żadn~, zamiast',
    'i, oraz',
    'lub, albo',
    'ale, lecz',
  ),
  basic(
    'bu, bir, ve, için, yok, değil, projede',
    'yok~, bulunmuyor, bulamadım, kullanılmıyor, kullanmıyor',
    've',
    'veya',
    'ama',
  ),
  basic('tidak, ada, yang, ini, dan, adalah, bukan', 'tidak, bukan', 'dan', 'atau', 'tetapi'),
  basic('không, có, là, trong, này, của', 'không, chưa', 'và', 'hoặc', 'nhưng'),
  basic('है, में, का, नहीं, इस', 'नहीं', 'और', 'या', 'लेकिन'),
  basic('في, لا, هذا, من, هو, يوجد', 'لا, ليس~, وليس~, لم', 'و', 'أو', 'لكن, بل'),
];
