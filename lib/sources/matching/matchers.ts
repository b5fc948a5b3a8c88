import { canonical, folded, type AnswerText } from './answer-text.js';
import { pathPattern } from './paths.js';
import type { Matcher } from './question-key.js';
import { literalPattern } from './reader/mentions.js';

const DEFAULT_WITHIN = 100;

type Test = (answer: AnswerText) => boolean;

function compile(source: string, flags = 'i'): RegExp {
  return new RegExp(canonical(source), flags.includes('g') ? flags : `${flags}g`);
}

function found(pattern: RegExp): Test {
  return (answer) => answer.plain.search(pattern) !== -1;
}

/**
 * Whether the patterns match within `within` characters of each other. It steps through both lists of matches once,
 * always advancing the one that is too far behind.
 */
function areNear(text: string, first: RegExp, second: RegExp, within: number): boolean {
  const firsts = text.matchAll(first);
  const seconds = text.matchAll(second);
  const isBehind = (one: RegExpExecArray, other: RegExpExecArray) =>
    one.index + one[0].length + within < other.index;

  let a = firsts.next().value;
  let b = a && seconds.next().value;
  while (a && b) {
    if (isBehind(a, b)) a = firsts.next().value;
    else if (isBehind(b, a)) b = seconds.next().value;
    else return true;
  }
  return false;
}

/** Turns a matcher into a test that can be applied to any number of texts. */
export function compileMatcher(matcher: Matcher): Test {
  switch (matcher.type) {
    case 'path':
      return found(pathPattern(matcher.value));
    case 'symbol': {
      const pattern = literalPattern(matcher.value);
      return (answer) => answer.lower.search(pattern) !== -1;
    }
    case 'regex':
      return found(compile(matcher.value, matcher.flags));
    case 'any-of': {
      const needles = matcher.value.map(folded);
      return (answer) => needles.some((needle) => answer.folded.includes(needle));
    }
    case 'all-of': {
      const needles = matcher.value.map(folded);
      return (answer) => needles.every((needle) => answer.folded.includes(needle));
    }
    case 'near': {
      const first = compile(matcher.value[0], matcher.flags);
      const second = compile(matcher.value[1], matcher.flags);
      return (answer) => areNear(answer.plain, first, second, matcher.within ?? DEFAULT_WITHIN);
    }
  }
}
