import { MOST_MENTIONS } from './mentions.js';
import { numbersInWords } from './number-words.js';
import { overlaps, Passage, spanOf, textBefore, type Span } from './passage.js';
import { unitAt } from './units.js';
import { SPACED_LETTER } from './vocabulary.js';

/** A number that an answer gives. The span includes its unit. */
export interface Quantity extends Span {
  /** More than one where a separator can be read in two ways. */
  values: number[];
  unit?: string;
  isInWords: boolean;
}

const DIGITS = String.raw`0x[\da-f_]+|0o[0-7_]+|0b[01_]+|(?:\d{1,3}(?:[ ']\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[_.,]\d+)*|\.\d+)(?:e[-+]?\d+)?`;
const OPERATOR = String.raw` ?(?:\*\*(?= ?\d)|[*×^]|<<) ?| x `;
/** Not inside a name or a path. */
const NUMBER = new RegExp(
  String.raw`(?<!${SPACED_LETTER}|[a-z][.#/-]|[#@]|\d[.,])(?:(?<![\w)%])-(?=[\d.]))?(?:${DIGITS})(?:(?:${OPERATOR})(?:${DIGITS})){0,6}`,
  'g',
);
const SCALES: Record<string, number> = { k: 1e3, 千: 1e3, 천: 1e3, 万: 1e4, 만: 1e4, 億: 1e8, 亿: 1e8 };
/** A suffix of a literal in code, or of a count: `10n`, `0.5f`, `3x`. */
const SUFFIX = /^(?:[nlfux]|px|ul)(?![a-z])/;

/** Digits of any script as ASCII digits. Unicode keeps each script's ten together, from 0. */
function asciiDigits(text: string): string {
  return text.replace(/[\u0660-\u0669\u06F0-\u06F9\u0966-\u096F\u09E6-\u09EF\u0E50-\u0E59]/g, (digit) => {
    const code = digit.charCodeAt(0);
    return String((code >= 0x900 && code < 0xe00 ? code - 6 : code) % 16);
  });
}

/** The readings of one literal. A version such as 1.2.3 has none. */
function literalValues(written: string, hasDecimalComma: boolean): number[] {
  const text = written.replace(/[_ ']/g, '');
  const asGrouped = Number(text.replaceAll(',', ''));
  const asContinental = Number(text.replaceAll('.', '').replace(',', '.'));

  if (/^0\d/.test(text)) return [];
  if (/^[1-9]\d{0,2}[.,]000$/.test(text)) return [Number(text.replace(/[.,]/, ''))];
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(text)) return hasDecimalComma ? [asContinental, asGrouped] : [asGrouped];
  if (/^[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?$/.test(text)) return [asGrouped];
  if (/^[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$|^\d+,\d+$/.test(text)) return [asContinental];
  return [Number(text)].filter((value) => !Number.isNaN(value));
}

/** Works out a product such as `5 * 60 * 1000`, which is how code writes many constants. */
function expressionValues(written: string, hasDecimalComma: boolean): number[] {
  const sign = written.startsWith('-') ? -1 : 1;
  const [first = '', ...rest] = written.replace(/^-/, '').split(/( ?(?:\*\*|[*×^]|<<) ?| x )/);
  let values = literalValues(first, hasDecimalComma);
  let factor = values[0] ?? NaN;

  for (let index = 0; index < rest.length; index += 2) {
    const operator = rest[index]?.trim();
    const [operand = NaN] = literalValues(rest[index + 1] ?? '', hasDecimalComma);
    const isPower = operator === '**' || operator === '^';
    const next = isPower ? factor ** (operand - 1) : operator === '<<' ? 2 ** operand : operand;
    values = values.map((value) => value * next);
    factor = operand;
  }
  return values.map((value) => sign * value);
}

function withUnit(text: string, quantity: Quantity): Quantity | undefined {
  const rest = text.slice(quantity.end, quantity.end + 40);
  const gap = /^[*`]{0,3}[ -]?(?:an? )?/.exec(rest)?.[0].length ?? 0;
  const found = unitAt(rest.slice(gap));
  if (found) return { ...quantity, unit: found.unit, end: quantity.end + gap + found.length };

  const suffix = SUFFIX.exec(rest)?.[0] ?? '';
  const isPartOfName = /^(?:[a-z_]|\.[a-z]{1,4}\b|\/[a-z]+[./])/.test(rest) && suffix === '';
  return isPartOfName ? undefined : { ...quantity, end: quantity.end + suffix.length };
}

/** Whether a number gives a place or a rank, as in "line 42", `a.ts:42`, "42行目" or the "1." of a list. */
function isPosition({ words }: Passage, text: string, { start, end }: Span): boolean {
  const before = textBefore(text, start, 40).replace(/[*`]/g, '');
  const after = text.slice(end, end + 6);

  return (
    words.has('position', before.replace(/(?:[:~]|\d+ ?(?:[-–,]|to|and))? *$/, ''), 'end') ||
    /(?:\.[a-z]{1,5}:(?:\d+[-–:,])?|l\d+[-–])$/.test(before) ||
    /^(?:[-–~]\d+)? ?(?:行目|번째)/.test(after) ||
    (/^(?:[-–~]\d+)? ?(?:行|행|줄)/.test(after) && /(?:\.[a-z]{1,5}\W{0,2}[の的의]?|\() ?$/.test(before)) ||
    (/(?:^|\n) *$/.test(before) &&
      /^[.)] +\S/.test(after) &&
      /^1?\d$/.test(text.slice(start, end)) &&
      /(?:^|\n) *2[.)] /.test(text))
  );
}

/** The numbers that an answer gives, in digits or in words, in order. */
export function quantitiesIn(passage: Passage, { withPositions = false } = {}): Quantity[] {
  const text = asciiDigits(passage.lower);
  const { languages } = passage.words;
  const hasDecimalComma = languages.every((language) => language.hasDecimalComma);
  const inWords = languages.flatMap((language) => numbersInWords(text, language)).slice(0, MOST_MENTIONS);
  const found: Quantity[] = [];

  for (const match of [...text.matchAll(NUMBER)].slice(0, MOST_MENTIONS)) {
    const { start, end } = spanOf(match);
    const scaleWord = inWords.find((word) => word.start === end + 1 && word.value >= 100);
    const scaleSign = /^k(?![a-z])|^[千천万만億亿]/.exec(text.slice(end, end + 2))?.[0];
    const scale = scaleWord?.value ?? SCALES[scaleSign ?? ''] ?? 1;
    const isNegated = /(?:minus|negative|menos|moins|минус|マイナス|负) ?$/.test(textBefore(text, start, 10));

    const values = expressionValues(match[0], hasDecimalComma).map(
      (value) => value * (isNegated ? -scale : scale),
    );
    found.push({ start, end: scaleWord?.end ?? end + (scaleSign?.length ?? 0), values, isInWords: false });
  }
  for (const { value, ...span } of inWords.sort((a, b) => b.end - b.start - (a.end - a.start))) {
    if (!found.some((other) => overlaps(other, span)))
      found.push({ ...span, values: [value], isInWords: true });
  }

  return found
    .filter(
      (quantity) => quantity.values.length > 0 && (withPositions || !isPosition(passage, text, quantity)),
    )
    .flatMap((quantity) => withUnit(text, quantity) ?? [])
    .sort((a, b) => a.start - b.start);
}

/** The number that a key's whole text is, if it is one. */
export function quantityOf(text: string): Quantity | undefined {
  if (!/^[-+\u2212]?\.?\d/.test(text.trim()) || /^0\d/.test(text.trim())) return undefined;

  const passage = new Passage(text.trim().replace(/^\+/, ''));
  const [quantity] = quantitiesIn(passage);
  return quantity?.start === 0 && quantity.end === passage.text.length ? quantity : undefined;
}

export function isQuantity(text: string): boolean {
  return quantityOf(text) !== undefined;
}
