import type { Mark } from '../../checklist.js';
import { markChoice, type Candidate } from '../choice.js';
import { inOrder, MOST_MENTIONS } from '../mentions.js';
import { Passage, spanOf, type Span } from '../passage.js';
import type { Subject } from '../subject.js';

const LOCALES = ['en', 'es', 'pt', 'fr', 'it', 'de', 'ru'];
const DAY = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th|er|º|\.)?`;
const NAME = String.raw`(?<name>\p{L}{3,10})\.?`;
const YEAR = String.raw`(?:,? (?:de |of )?(?<year>\d{4}))?`;
const FORMS = [
  String.raw`(?<year>\d{4})(?:[-/.]| ?[年년] ?)(?<month>\d{1,2})(?:[-/.]| ?[月월] ?)(?<day>\d{1,2})[日일]?`,
  String.raw`(?<day>\d{1,2})(?<separator>[-/.])(?<month>\d{1,2})\k<separator>(?<year>\d{4})`,
  String.raw`${DAY}[ -](?:of |de )?${NAME}(?:(?:,? (?:de |of )?|-)(?<year>\d{4}))?`,
  String.raw`(?<!\p{L})${NAME} (?:the )?${DAY}(?<!\.)${YEAR}`,
].map((form) => new RegExp(String.raw`(?<!\d|\d[./])${form}(?!\d)`, 'gu'));

interface WrittenDate extends Span {
  /** As `year-month-day`, with no year where none is written. 05/06/2024 has two. */
  readings: string[];
}

let monthNames: Map<string, number> | undefined;

function monthsIn(locale: string, month: 'long' | 'short'): [string, number][] {
  const format = new Intl.DateTimeFormat(locale, { month, day: 'numeric', timeZone: 'UTC' });

  return Array.from({ length: 12 }, (_, index) => {
    const name =
      format.formatToParts(Date.UTC(2000, index)).find(({ type }) => type === 'month')?.value ?? '';
    return [name.toLowerCase().replace('.', ''), index + 1];
  });
}

function monthNamed(name: string): number | undefined {
  monthNames ??= new Map([
    ...LOCALES.flatMap((locale) => monthsIn(locale, 'long')),
    ...monthsIn('en', 'short'),
    ['sept', 9],
  ]);
  return monthNames.get(name);
}

function isMonthAndDay([month = 0, day = 0]: number[]): boolean {
  return month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

function datesIn({ lower }: Passage): WrittenDate[] {
  const dates = FORMS.flatMap((form) => [...lower.matchAll(form)].slice(0, MOST_MENTIONS)).map((match) => {
    const { year = '', month, name = '', day, separator } = match.groups ?? {};
    const written = [month === undefined ? (monthNamed(name) ?? 0) : Number(month), Number(day)];
    const orders = separator === undefined || separator === '.' ? [written] : [written, written.toReversed()];
    const readings = orders.filter(isMonthAndDay).map((order) => [year, ...order].join('-'));

    return { ...spanOf(match), readings: [...new Set(readings)] };
  });
  return inOrder(dates.filter(({ readings }) => readings.length > 0));
}

/** The days that a key may mean, if its whole text is a date with its year. */
export function dateKey(text: string): string[] | undefined {
  if (!/\d{4}/.test(text)) return undefined;

  const passage = new Passage(text);
  const [date] = datesIn(passage);
  return date?.start === 0 && date.end === passage.text.length ? date.readings : undefined;
}

/** Reads an answer whose key is a date, in any way of writing it. */
export function markDate(passage: Passage, subject: Subject, truths: string[]): Mark {
  const keys = truths.map((truth) => dateKey(truth) ?? []);

  const candidates = datesIn(passage).flatMap(({ readings, ...span }): Candidate[] => {
    const isKey =
      truths.includes(passage.slice(span)) ||
      (readings.length === 1 && keys.some((days) => days.join() === readings[0]));
    if (isKey) return [{ ...span, isKey }];
    if (subject.gives(passage.slice(span))) return [];

    const mayBeKey = keys.flat().some((day) => readings.some((reading) => day.endsWith(reading)));
    const doubt = 'it may be the expected date, but lacks the year or has day and month in either order';
    return [{ ...span, isKey, doubt: mayBeKey ? doubt : undefined }];
  });
  return markChoice(passage, subject, candidates);
}
