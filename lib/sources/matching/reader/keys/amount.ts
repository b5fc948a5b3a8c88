import type { Mark } from '../../checklist.js';
import { markNumber } from '../mark-number.js';
import { quantitiesIn, quantityOf, type Quantity } from '../numbers.js';
import { Passage } from '../passage.js';
import type { Subject } from '../subject.js';
import { unsure, wrong } from '../verdict.js';
import { deniesSomething } from './nothing.js';
import { markVersion, namesVersion, shortest } from './version.js';

const CURRENCIES = [
  /(?:us)?\$|(?<![a-z])(?:usd|(?:us )?dollars?)\b/,
  /€|(?<![a-z])(?:eur|euros?)\b/,
  /£|(?<![a-z])(?:gbp|pounds?)\b/,
  /[¥円]|(?<![a-z])(?:jpy|yen)\b/,
  /₹|(?<![a-z])(?:inr|rupees?)\b/,
];

export interface Amount {
  quantity: Quantity;
  /** The key with no currency and no noun. */
  number: string;
  currency?: RegExp;
}

function inWords(text: string): Quantity | undefined {
  const [quantity] = quantitiesIn(new Passage(text));
  return quantity?.isInWords && quantity.start === 0 && quantity.end === text.length ? quantity : undefined;
}

/** The amount that a key is: `30 s`, `$1,200`, or `3 retries` and `three` where the question asks how many. */
export function amountKey(text: string, subject: Subject): Amount | undefined {
  const plain = quantityOf(text);
  if (plain) return { quantity: plain, number: text };

  const lower = text.toLowerCase();
  const currency = CURRENCIES.find((pattern) => pattern.test(lower));
  const number = (currency ? lower.replace(currency, '') : lower)
    .replace(/ \p{L}+$/u, (noun) => (noun === ' times' || subject.sharedWords(noun) > 0 ? '' : noun))
    .trim();
  const quantity =
    quantityOf(number) ?? (/\bhow (?:many|long)/i.test(subject.text) ? inWords(number) : undefined);
  return quantity && { quantity, number, currency };
}

/** Reads an answer whose key is an amount. */
export function markAmount(passage: Passage, subject: Subject, amounts: Amount[]): Mark {
  const { lower } = passage;
  const mark = markNumber(
    passage,
    subject,
    amounts.map(({ quantity }) => quantity),
  );
  const named = CURRENCIES.filter((currency) => currency.test(lower));
  const isInOtherCurrency =
    named.length > 0 && amounts.every(({ currency }) => currency && !named.includes(currency));

  if (mark.passed) return isInOtherCurrency ? wrong('it gives the amount in another currency') : mark;
  if (mark.review) return mark;

  const given = quantitiesIn(passage);
  const isZero = amounts.some(({ quantity }) => quantity.values[0] === 0);
  const givesAmount = given.some(({ values, unit }) => values[0] === 0 || unit !== undefined);
  if (isZero && !givesAmount && deniesSomething(passage)) return unsure('it may say zero in other words');

  const versions = amounts.map(({ number }) => shortest(number));
  if (given.length > 0 || !versions.some((version) => namesVersion(passage, version))) return mark;

  return /\bwhich\b/i.test(subject.text)
    ? markVersion(passage, subject, versions)
    : unsure('it gives the expected number as a version');
}
