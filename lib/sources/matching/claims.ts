import { AnswerText } from './answer-text.js';
import { english } from './reader/languages/english.js';
import { Passage } from './reader/passage.js';

const SEGMENT_END =
  /[\r\n。]|,(?= (?:and )?not )|(?:rather than|instead of|as opposed to) [^,;.\n]*(?:\.\w[^,;.\n]*)*|(?<=[.!?]["')]?)\s|(?<![\w/.-])(?:but|however|whereas|instead|although)(?![\w/-])/i;

const NEGATIONS = ['no', 'not', 'never', 'none', 'neither', 'nor', 'nothing', 'nowhere', 'cannot'];
const DISTANCING = [
  'unrelated',
  'absent',
  'missing',
  'legacy',
  'former(?:ly)?',
  'stale',
  'historical(?:ly)?',
  'examples?',
  'comment(?:s|ed)?',
  'mention(?:s|ed|ing)?',
  'refer(?:s|red|ring|ence[sd]?)?',
  'removed',
  'retired',
  'replaced',
  'superseded',
  'deprecated',
  'unless',
];

/**
 * Matches a word that negates or dismisses a statement, but not in a path or flag (`src/legacy/pay.js`, `--no-cache`).
 */
const DENIAL = new RegExp(
  String.raw`n['\u2019]t\b|(?<![\w/.-])(?:${[...NEGATIONS, ...DISTANCING].join('|')})(?![\w/]|\.\w)`,
  'i',
);

/** The distinct segments of an answer that assert something, rather than deny it or set it aside. */
export function claimsOf(answer: AnswerText): AnswerText[] {
  const segments = new Set(answer.plain.split(SEGMENT_END).map((segment) => segment.trim()));

  const { words } = new Passage(answer.raw);
  const deniesInOwnLanguage = (segment: string) =>
    !words.languages.every((language) => language === english) &&
    words.hasAny(['not', 'absent'], segment.toLowerCase());

  return [...segments]
    .filter((segment) => segment !== '' && !DENIAL.test(segment) && !deniesInOwnLanguage(segment))
    .map((segment) => new AnswerText(segment));
}
