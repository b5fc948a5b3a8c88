import { LANGUAGES } from './languages/table.js';
import { SPACED_LETTER } from './vocabulary.js';

/** Each unit's kind, and its sizes in the smallest of that kind. A kilobyte may mean either of two. */
const UNITS: Record<string, { kind: string; sizes: number[] }> = {
  ms: { kind: 'time', sizes: [1] },
  s: { kind: 'time', sizes: [1e3] },
  min: { kind: 'time', sizes: [6e4] },
  h: { kind: 'time', sizes: [36e5] },
  d: { kind: 'time', sizes: [864e5] },
  w: { kind: 'time', sizes: [6048e5] },
  B: { kind: 'size', sizes: [1] },
  KB: { kind: 'size', sizes: [2 ** 10, 1e3] },
  MB: { kind: 'size', sizes: [2 ** 20, 1e6] },
  GB: { kind: 'size', sizes: [2 ** 30, 1e9] },
  '%': { kind: 'share', sizes: [0.01] },
  whole: { kind: 'share', sizes: [1] },
};

const NAMES = LANGUAGES.flatMap(({ units, isUnspaced }) =>
  units.split(/\s+/).map((entry) => {
    const [name = '', unit = ''] = entry.split('=');
    const source = name.replace('~', `${SPACED_LETTER}*`);
    return { pattern: new RegExp(`^${source}${isUnspaced ? '' : `(?!${SPACED_LETTER})`}`), unit };
  }),
);

/** The unit that a text in lower case begins with, and how many characters name it. */
export function unitAt(lowerText: string): { unit: string; length: number } | undefined {
  for (const { pattern, unit } of NAMES) {
    const length = pattern.exec(lowerText)?.[0].length;
    if (length) return { unit, length };
  }
  return undefined;
}

/** The unit that a question asks for, as in "in milliseconds", "how many days" or `TIMEOUT_MS`. */
export function askedUnit(prompt: string): string | undefined {
  const words = prompt.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  const units = [...words.matchAll(/(?<!\d ?|[a-z'])[a-z]{2,}|(?<=\p{L} )[а-я]{5,}/gu)]
    .filter(([word]) => !/^(?:min|go|mo|ko|tag|or[ae]|second)$/.test(word))
    .flatMap(([word]) => unitAt(word)?.unit ?? []);

  return new Set(units).size === 1 ? units[0] : undefined;
}

export function isClose(a: number, b: number): boolean {
  return Math.abs(a - b) <= 1e-12 * Math.max(Math.abs(a), Math.abs(b));
}

export function isSameAmount(value: number, unit: string, other: number, otherUnit: string): boolean {
  const [a, b] = [UNITS[unit], UNITS[otherUnit]];
  if (!a || a.kind !== b?.kind) return false;
  if (unit === otherUnit) return isClose(value, other);

  return a.sizes.some((size) => b.sizes.some((otherSize) => isClose(value * size, other * otherSize)));
}

/** Whether an amount would be `other`, were that in some other unit: 30 s for 30000. */
export function isConvertible(value: number, unit: string, other: number): boolean {
  return Object.keys(UNITS).some((otherUnit) => isSameAmount(value, unit, other, otherUnit));
}
