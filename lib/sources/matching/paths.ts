import { escapeRegExp } from 'es-toolkit';
import { plain, WORD_CHARACTER } from './answer-text.js';

const PATH_BEGINS = String.raw`(?<!${WORD_CHARACTER}-?|(?<!\.)\.)`;
const PATH_ENDS = String.raw`(?![./\\-]?${WORD_CHARACTER})`;
const BETWEEN_PATHS = /[\s,;:|"'()<>[\]{}=#!?\u2013-\u201F\u2192]+/;
const EXTENSION = /\.[a-z]\w{0,11}$/i;
const ABBREVIATION = /^(e\.g|i\.e)$/i;
/** No file system allows a longer path. */
const LONGEST_PATH = 4096;

/** A path without quotes, backslashes, a leading `./` or `/`, a line number or a full stop. */
export function normalPath(text: string): string {
  return plain(text)
    .trim()
    .replace(/^["'\u2018\u201C]+|["'\u2019\u201D.]+$/g, '')
    .replace(/\\+/g, '/')
    .replace(/^(\.?\/)+/, '')
    .replace(/(:\d+([-:]\d+)?|#L\d+(-L?\d+)?)$/, '');
}

/** Matches `path` unless it is only the start or end of a longer name. Extra leading folders are allowed. */
export function pathPattern(path: string): RegExp {
  const normal = normalPath(path);
  const body = normal
    .split('/')
    .map(escapeRegExp)
    .join(String.raw`(?:/|\\+)`);

  return new RegExp(`${PATH_BEGINS}${body}${normal.endsWith('/') ? '' : PATH_ENDS}`, 'gu');
}

export function mentionsPath(plainText: string, path: string): boolean {
  return pathPattern(path).test(plainText);
}

/** The distinct words of a text that look like a file's name or path. */
export function fileTokens(plainText: string): string[] {
  const words = [...new Set(plainText.split(BETWEEN_PATHS))];
  const paths = words.filter((word) => word.length <= LONGEST_PATH).map(normalPath);

  return [...new Set(paths)].filter((path) => EXTENSION.test(path) && !ABBREVIATION.test(path));
}

/** Whether `given` is `wanted`, perhaps with extra leading folders. Both must have been through `normalPath`. */
export function isSamePath(given: string, wanted: string): boolean {
  return given === wanted || given.endsWith(`/${wanted}`);
}
