import { wholeNumber } from '../../base/wording.js';
import { formatUsd } from '../../domain/money.js';
import type { Verdict } from '../analysis/evidence.js';
import type { TableCell, Tone } from './document.js';

type Format = (value: number | null | undefined) => string | null;

function orUnknown(format: (value: number) => string): Format {
  return (value) => (value === null || value === undefined ? null : format(value));
}

export const places = (count: number) => orUnknown((value) => value.toFixed(count));
export const score = places(4);
export const whole = orUnknown(wholeNumber);
export const usd = orUnknown(formatUsd);
export const seconds = orUnknown((value) => `${value.toFixed(1)} s`);
export const scientific = orUnknown((value) => value.toExponential(2));
export const probability = orUnknown((p) => (p < 0.0001 ? '<0.0001' : p.toFixed(4)));

export const VERDICT_TONES: Record<Verdict, Tone> = {
  better: 'good',
  worse: 'bad',
  equivalent: 'neutral',
  undecided: 'open',
};

export function verdictCell(verdict: Verdict, mark = ''): TableCell {
  return { text: `${verdict}${mark}`, tone: VERDICT_TONES[verdict] };
}

/** One line of at most `length` characters. */
export function clipped(text: string, length: number): string {
  const characters = Array.from(
    text
      .slice(0, length * 8)
      .replace(/\s+/g, ' ')
      .trim(),
  );
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}
