import { escapeRegExp } from 'es-toolkit';
import { plain } from '../../sources/matching/answer-text.js';
import { isRequired } from '../../sources/matching/checklist.js';
import { fileTokens, normalPath } from '../../sources/matching/paths.js';
import type { Fact, Matcher } from '../../sources/matching/question-key.js';
import { keyOf, type Question } from '../../sources/questions/set-schema.js';

/** A value may be in the author's own words, so it is a pattern: evidence that lacks it draws only a warning. */
function valueMatcher(value: string): Matcher {
  if (fileTokens(value)[0] === normalPath(value)) return { type: 'path', value };
  return { type: 'regex', value: escapeRegExp(plain(value)) };
}

/** The facts that a right answer must contain. A grader's `gt` values become facts too, so one check serves all. */
export function requiredFacts(question: Question): Fact[] {
  const key = keyOf(question);
  const each = (match: (truth: string) => Matcher) => key.gt.map((id) => ({ id, match: match(id) }));

  switch (key.type) {
    case 'checklist':
      return key.checklist.filter(isRequired);
    case 'path':
    case 'set':
      return each((value) => ({ type: 'path', value }));
    case 'list':
    case 'chain':
      return each(valueMatcher);
    case 'value':
      // Several truths are alternatives, of which the evidence need hold only one.
      return key.gt.length === 1 ? each(valueMatcher) : [];
    case 'text':
      return key.gt.length === 1
        ? each((text) => ({ type: 'all-of', value: text.match(/[\p{L}\p{N}]+/gu) ?? [text] }))
        : [];
    case 'contains':
      return each((value) => ({ type: 'all-of', value: [value] }));
    case 'regex':
      return each((value) => ({ type: 'regex', value }));
    case 'number':
    case 'abstain':
    case 'token-f1':
    case 'llm':
    case 'command':
      // A right answer to these need not be in the evidence's words.
      return [];
  }
}
