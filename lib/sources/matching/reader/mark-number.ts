import type { Mark } from '../checklist.js';
import { markChoice, type Candidate } from './choice.js';
import { asQualified, withArticles } from './keys/qualified-number.js';
import { MOST_MENTIONS } from './mentions.js';
import { quantitiesIn, type Quantity } from './numbers.js';
import { Passage, textBefore } from './passage.js';
import type { Subject } from './subject.js';
import { askedUnit, isClose, isConvertible, isSameAmount } from './units.js';

const COUNTED = /^(?:times?|attempts?|tries|veces|vezes|fois|mal|раз)|^[回次个번]/;

export function isSameQuantity(given: Quantity, wanted: Quantity, unit = wanted.unit): boolean {
  const [value = NaN] = wanted.values;

  return given.values.some((reading) => {
    if (given.unit === undefined)
      return isClose(reading, value) || (unit === '%' && isClose(reading * 100, value));
    if (unit !== undefined) return isSameAmount(reading, given.unit, value, unit);
    return isClose(reading, value) || isSameAmount(reading, given.unit, value, 'whole');
  });
}

/** Takes a unit from the name that a number is given to, as in `TIMEOUT_MS = 2500`. */
function withNamedUnit({ text }: Passage, quantity: Quantity): Quantity {
  const name = /\w+(?:_[a-zA-Z]+|[a-z][A-Z][a-z]+)(?=[`*]*(?: ?[=:]| is) ?[`*]*$)/.exec(
    textBefore(text, quantity.start, 80),
  );
  return quantity.unit || !name ? quantity : { ...quantity, unit: askedUnit(name[0]) };
}

/** Reads an answer to a question whose answer is a number, in any way of writing it. */
export function markNumber(passage: Passage, subject: Subject, truths: Quantity[]): Mark {
  const asked = askedUnit(subject.text);
  const inQuestion = quantitiesIn(new Passage(subject.text)).filter(({ isInWords }) => !isInWords);
  const withPositions =
    /\b(?:wh(?:ich|at)|how many)(?: \S+){0,2} (?:line|row|column|step|page|version|rfc|issue)s?\b/i.test(
      subject.text,
    );
  const quantities = quantitiesIn(passage, { withPositions })
    .slice(0, MOST_MENTIONS)
    .map((quantity) => withNamedUnit(passage, quantity));
  const isKey = (given: Quantity) =>
    truths.some((truth) => isSameQuantity(given, truth, truth.unit ?? asked));
  const asksForCount =
    /how (?:many|often)|number of/i.test(subject.text) || !/\b(?:what|which)\b/i.test(subject.text);
  const hasKey = quantities.some(isKey);
  const hasKeyInWords = quantities.some((quantity) => quantity.isInWords && isKey(quantity));

  const hasUnit = truths.every(({ unit }) => unit !== undefined);
  const doubted = new Set<Candidate>();

  const candidates = withArticles(passage, quantities, isKey).flatMap((quantity): Candidate[] => {
    const { start, end, unit, values, isInWords } = quantity;
    const next = /^[*`]*((?: ?[\p{L}-]+){0,2})/u.exec(passage.lower.slice(end, end + 40))?.[1]?.trim() ?? '';
    const isCount =
      unit !== undefined || (asksForCount && (subject.sharedWords(next) > 0 || COUNTED.test(next)));
    // A number in words is more often a part of the prose, and one after a name is its version, as in "Helm 3".
    const isProse = isInWords && !isCount && (!hasKeyInWords || values[0] === 1);
    const isVersion = !unit && /[a-z] [A-Z][a-z]+ $/.test(textBefore(passage.text, start, 30));
    const unitBias = (unit === undefined ? isCount : unit === asked) ? 1.5 : 0;
    const measuresOther = unit !== undefined && asked === undefined && !isKey(quantity) && asksForCount;
    const countsOther = !isCount && /(?:there (?:are|is)|found) $/.test(textBefore(passage.lower, start, 12));
    const candidate = {
      start,
      end,
      needsStating: isProse,
      bias: isProse || isVersion || countsOther || measuresOther ? -3 : unitBias,
    };
    if (isKey(quantity)) {
      const key = asQualified(passage, subject, { ...candidate, isKey: true }, hasUnit && !unit);
      if (!key.isKey) doubted.add(key);
      return [key];
    }
    if (inQuestion.some((given) => isSameQuantity(quantity, given))) return [];

    const mayBeConverted =
      unit !== undefined &&
      asked === undefined &&
      truths.some((truth) => !truth.unit && isConvertible(values[0] ?? NaN, unit, truth.values[0] ?? NaN));
    if (mayBeConverted && hasKey) return [];

    const doubt = mayBeConverted
      ? 'it may be the expected number in another unit, and the key has none'
      : undefined;
    return [{ ...candidate, isKey: false, doubt }];
  });

  // Beside the number itself, "more than 30" only says what follows from it.
  const isGiven = candidates.some((candidate) => candidate.isKey);
  return markChoice(
    passage,
    subject,
    candidates.filter((candidate) => !isGiven || !doubted.has(candidate)),
  );
}
