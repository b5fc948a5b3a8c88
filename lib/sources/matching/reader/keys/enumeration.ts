import type { Subject } from '../subject.js';

const MOST_MEMBER_WORDS = 3;
/** The comma of `1,200` divides nothing. */
const DIVIDER = /\s*(?:[;\n、]|,(?!\d{3}\b))\s*(?:(?:and|&) )?| (?:and|&) /;
/** A part with one of these is a piece of a sentence or of code. */
const NOT_A_NAME = /\b(?:it|they|is|are|was|not|no|then|but|if|when|which|with|or|by|to) |[[\]{}=]|\((?!\))/;

/** The members of a key that is a list in one cell: `301, 302 and 303`. */
export function membersOf(text: string): string[] | undefined {
  const members = text
    .replace(/[.;,]$/, '')
    .split(DIVIDER)
    .map((member) => member.trim().replace(/^(["'`])(.+)\1$/, '$2'));
  const isName = (member: string) =>
    /[\p{L}\d]/u.test(member) &&
    member.split(' ').length <= MOST_MEMBER_WORDS &&
    !NOT_A_NAME.test(member.toLowerCase());

  return members.length > 1 && members.every(isName) ? [...new Set(members)] : undefined;
}

/** `301,302,303` is a list where the question asks which, and otherwise one number. */
export function codesOf(text: string, subject: Subject): string[] | undefined {
  const asksWhich =
    /\b(?:which|list)\b|\b(?:codes|ports|statuses)\b/i.test(subject.text) && !/\bhow\b/i.test(subject.text);
  return asksWhich && /^[1-9]\d\d(?:,[1-9]\d\d)+$/.test(text) ? text.split(',') : undefined;
}

/** Whether a text has a range from one member to another, as in "3.9 to 3.11". */
export function spansMembers(lowerText: string, members: string[]): boolean {
  const ranges = lowerText.matchAll(
    /(?<![\d.])(\d+(?:\.\d+)*)[*`]* ?(?:[-–]|to|through) ?[*`]*(\d+(?:\.\d+)*)/g,
  );
  return [...ranges].some(([, from = '', to = '']) => members.includes(from) && members.includes(to));
}
