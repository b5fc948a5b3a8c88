import { literalSpans } from '../mentions.js';
import type { Passage } from '../passage.js';
import { contentStems, stemsOf, type Subject } from '../subject.js';
import { shortest } from './version.js';

/** A key that is a small sentence, which can be said with none of its words. */
const SENTENCE = /^(?:it|they|it's|you|we) |\b(?:is|are|gets?) \w/i;
const ASKS_FOR_DESCRIPTION = /\b(?:how (?:is|are|does|do)|why|what happens|what does .{1,80} do)\b/i;
const PROSE = /^[\p{L}\d.,'-]+(?: [\p{L}\d.,'-]+)+$|^\p{L}\p{Ll}{2,}(?:ed|ing)$/u;

function numbersOf(text: string): string[] {
  return (text.match(/\d+(?:\.\d+)*/g) ?? []).map(shortest);
}

/** Whether an answer that lacks a short key's own wording may still say the same. */
export function mayReword(passage: Passage, subject: Subject, truth: string): boolean {
  if (!PROSE.test(truth) || literalSpans(passage, truth.replace(/\.$/, '')).length > 0) return false;

  const isDescription = ASKS_FOR_DESCRIPTION.test(subject.text) && /^\p{L}[\p{Ll} .'-]+$/u.test(truth);
  if (isDescription || SENTENCE.test(truth))
    return /\p{L}/u.test(passage.text) && !passage.words.has('givesUp', passage.lower);

  const wanted = [...contentStems(truth.replace(/\d/g, '')), ...numbersOf(truth)];
  const given = new Set([...stemsOf(passage.text), ...numbersOf(passage.text)]);
  return wanted.length > 0 && wanted.every((word) => given.has(word));
}
