import type { Mark } from '../../checklist.js';
import { markChoice, type Candidate } from '../choice.js';
import { MOST_MENTIONS } from '../mentions.js';
import { spanOf, textBefore, type Passage } from '../passage.js';
import type { Subject } from '../subject.js';
import { boundBefore } from './bounds.js';

const KEY =
  /^(?:(?<name>[a-z][\w.]*)[ /])?(?<sign>v|>= ?|≥ ?)?(?<number>\d+(?:\.\d+){0,2})(?<open>\+|\.x| or (?:later|newer|higher|above))?$/i;
/** After a space or a sign, or joined to a name as in `python3.10`. A number in `urllib3` or `a.py:3` is none. */
const VERSION =
  /(?:(?<![\w.#-]|\w:)v?|(?<=[a-z]{2}-?)(?=\d+\.\d))(\d+(?:\.\d+)*)(-?(?:alpha|beta|rc|dev|[ab](?=\d))[.\d]*\b)?(?:\.x)?(?!\w|\.\d)/g;
const NAMED_AS_VERSION = /(?:\bversi[oó]n:? [*`]*|[a-z]\/)$/;
const ASKS_FOR_VERSION =
  /\bvers(?:ions?|ión|ão|ione)\b|верси|バージョン|版本|버전|\b(?:which|what|oldest|newest|latest|minimum) (?:release|python|node|java|ruby|php)\b(?! (?:(?!does|is|was)\w+s|port|timeout)\b)/i;
const ASKS_FOR_SUPPORT = /\b(?:support|requir|need|oldest|newest|latest|compatib|runs? on|pin)/i;
const ASKS_FOR_AMOUNT = /\bhow (?:many|much|long|often|large|big)\b|\b(?:in|since|as of) version \d/i;

/** 3.10.0 is 3.10, and 3.1 is not. */
export function shortest(version: string): string {
  return version.replace(/(?:\.0)+$/, '');
}

/** The version that a key is, by its own shape or because the question asks for one. */
export function versionKey(text: string, subject: Subject): string | undefined {
  const { name, sign, number, open } = KEY.exec(text)?.groups ?? {};
  if (number === undefined || /\.\d{3}\.\d{3}$/.test(number)) return undefined;
  if (name !== undefined && !subject.gives(name) && !/^version$/i.test(name)) return undefined;

  const isAsked = ASKS_FOR_VERSION.test(subject.text) && !ASKS_FOR_AMOUNT.test(subject.text);
  const parts = number.split('.').length;
  const isShaped = parts === 3 || /v/i.test(sign ?? '') || (parts === 2 && (name ?? open) !== undefined);
  // Nobody writes an amount as 3.10, but for a price or a factor.
  const keepsZero = /^[1-9]\d?\.[1-9]0$/.test(number) && ASKS_FOR_SUPPORT.test(subject.text);
  return isAsked || isShaped || keepsZero ? shortest(number) : undefined;
}

function versionsIn({ lower }: Passage) {
  return [...lower.matchAll(VERSION)].slice(0, MOST_MENTIONS).map((match) => {
    const before = textBefore(lower, match.index, 20);
    return {
      ...spanOf(match),
      written: match[1] ?? '',
      version: `${shortest(match[1] ?? '')}${match[2] ?? ''}`,
      isNamed: match[0].startsWith('v') || NAMED_AS_VERSION.test(before),
    };
  });
}

/** Whether an answer writes this number as a version: `v20`, "version 1.26", `HTTP/1.1`. */
export function namesVersion(passage: Passage, number: string): boolean {
  return versionsIn(passage).some(({ version, isNamed }) => isNamed && version === number);
}

/** Reads an answer whose key is a version, which is compared part by part and not as a decimal. */
export function markVersion(passage: Passage, subject: Subject, truths: string[]): Mark {
  const hasBareKey = truths.some((truth) => !truth.includes('.'));

  const candidates = versionsIn(passage).flatMap(({ written, version, isNamed, ...span }): Candidate[] => {
    const before = textBefore(passage.lower, span.start, 60);
    if (truths.includes(version)) {
      const bound = boundBefore(before);
      if (bound?.isDenied) return [{ ...span, start: span.start - bound.length, isKey: true }];
      return [{ ...span, isKey: !bound, doubt: bound && 'it gives the expected version only as a bound' }];
    }

    const isPlainNumber = !written.includes('.') && !isNamed && (!hasBareKey || /\blines? $/.test(before));
    if (isPlainNumber || subject.gives(written)) return [];

    const isFiner = truths.some((truth) => version.startsWith(`${truth}.`));
    return [
      { ...span, isKey: false, doubt: isFiner ? 'it gives a more exact version than the key' : undefined },
    ];
  });
  return markChoice(passage, subject, candidates);
}
