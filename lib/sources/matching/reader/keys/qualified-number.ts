import type { Candidate } from '../choice.js';
import { english } from '../languages/english.js';
import type { Quantity } from '../numbers.js';
import { overlaps, spanOf, textBefore, type Passage } from '../passage.js';
import { contentStems, type Subject } from '../subject.js';
import { unitAt } from '../units.js';
import { boundBefore } from './bounds.js';

const WITH_ARTICLE =
  /(?<!(?:once|twice|times|half|\d\S*(?: \w+)?) )\ban? (second(?! [a-z])|minute|hour|day|week)\b/g;
const EXAMPLE =
  /(?:\be\.g\.|\bfor (?:example|instance)|\bsuch as|\byou (?:can|could) (?:set|pass))(?:[^.\n]|\.\S)*$/;
/** "It fails below 85%" says where the limit is. */
const CONSEQUENCE = /\b(?:fail|rais|throw|reject|refus|treat|abort|error|trigger|truncat|drop|anything)/;
/** To such a question, "below 80%" may be the answer. */
const ASKS_FOR_THRESHOLD =
  /\b(?:when|at wh|after|before|threshold|fail|trigger|below|above|under|over|than|must)/i;

/** Adds the amounts that have an article for their number, as "an hour" has, where they are the key. */
export function withArticles(
  { lower }: Passage,
  quantities: Quantity[],
  isKey: (quantity: Quantity) => boolean,
): Quantity[] {
  const found = [...lower.matchAll(WITH_ARTICLE)]
    .slice(0, 20)
    .map((match) => ({ ...spanOf(match), values: [1], unit: unitAt(match[1] ?? '')?.unit, isInWords: true }))
    .filter((quantity) => isKey(quantity) && !quantities.some((other) => overlaps(other, quantity)));

  return [...quantities, ...found].sort((a, b) => a.start - b.start);
}

/** A mention of the key's number, as the words around it leave it: a bound, an example or another measure is not the key. */
export function asQualified(
  passage: Passage,
  subject: Subject,
  key: Candidate,
  lacksUnit: boolean,
): Candidate {
  const { lower, words } = passage;
  const before = textBefore(lower, key.start, 80);
  const noun = /^[*`]* ([a-z]+)/.exec(lower.slice(key.end, key.end + 30))?.[1] ?? '';
  const other = (doubt?: string) => ({ ...key, isKey: false, doubt });

  if (lacksUnit && /bits?$|bps$/.test(noun)) return other();
  if (lacksUnit && words.languages[0] === english && noun.endsWith('s') && contentStems(noun).size > 0)
    return other("it gives the expected number, but perhaps not in the key's unit");

  const bound = boundBefore(before);
  if (bound?.isDenied) return { ...key, start: key.start - bound.length };
  if (bound) {
    const sentence = `${before.split(/[.\n] /).at(-1) ?? ''}${lower.slice(key.end, key.end + 60).split(/[.\n]/)[0] ?? ''}`;
    if (CONSEQUENCE.test(sentence)) return key;

    const isBare = key.start === bound.length && lower.length - key.end < 16;
    const isWrong = isBare && !ASKS_FOR_THRESHOLD.test(subject.text);
    return other(isWrong ? undefined : 'it gives the expected number only as a bound');
  }
  return EXAMPLE.test(before) && !/default[^.]*$/.test(before)
    ? other('it gives the expected number only as an example')
    : key;
}
