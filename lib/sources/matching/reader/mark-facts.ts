import type { AnswerText } from '../answer-text.js';
import { isRequired, markChecklist, matchFacts, type Mark } from '../checklist.js';
import { pathPattern } from '../paths.js';
import type { AskedKey, Fact } from '../question-key.js';
import { readClaims } from './claims.js';
import { isSameQuantity } from './mark-number.js';
import { inOrder, literalPattern, literalSpans } from './mentions.js';
import { quantitiesIn, quantityOf } from './numbers.js';
import { MOST_READ_CHARACTERS, Passage, spanOf, type Span } from './passage.js';
import { vocabularyOf } from './vocabulary.js';

/** This many of a fact's mentions are read, each with the text around it. */
const MOST_EXCERPTS = 20;
const OPENING_CHARACTERS = 300;

/** `mentioned` is a fact that the answer names, but only to reject it or after giving up. */
type Finding = 'claimed' | 'mentioned' | 'absent';

function excerpts(text: string, pattern: RegExp): string {
  const reach = MOST_READ_CHARACTERS / MOST_EXCERPTS / 3;
  const parts: string[] = [];

  for (const { index } of text.matchAll(pattern)) {
    parts.push(text.slice(Math.max(0, index - reach), index + reach));
    if (parts.length === MOST_EXCERPTS) break;
  }
  return parts.join('\n\n');
}

function mentionsOf(passage: Passage, type: 'path' | 'symbol', value: string): Span[] {
  if (type === 'path') return [...passage.text.matchAll(pathPattern(value))].map(spanOf);

  const quantity = quantityOf(value);
  if (!quantity) return literalSpans(passage, value);
  // A checklist may ask for the number of a line beside its file.
  return quantitiesIn(passage, { withPositions: true }).filter((given) => isSameQuantity(given, quantity));
}

/** Whether a right answer may well name the fact in a denial, as when the question is "what does it not call?". */
function isAboutDenial({ desc = '' }: Fact, prompt: string): boolean {
  const text = `${desc}\n${prompt.replace(/\bor (?:state|say)\b.*/, '')}`.toLowerCase();
  return vocabularyOf(text).hasAny(['not', 'past', 'absent'], text);
}

function find(fact: Fact, answer: AnswerText, whole: Passage, isMatched: boolean, prompt: string): Finding {
  const { type, value } = fact.match;
  if (type !== 'path' && type !== 'symbol') return isMatched ? 'claimed' : 'absent';

  const around = () =>
    type === 'path'
      ? excerpts(answer.plain, pathPattern(value))
      : excerpts(answer.lower, literalPattern(value));
  const passage = whole.isCut && isMatched ? new Passage(around()) : whole;
  const claims = readClaims(passage, inOrder(mentionsOf(passage, type, value).slice(0, MOST_EXCERPTS)));
  if (claims.length === 0) return isMatched && type === 'path' ? 'claimed' : 'absent';

  // A long answer may give up on one point and still answer the rest.
  const hasGivenUp = whole.words.has('givesUp', whole.lower.slice(0, OPENING_CHARACTERS));
  const mayDeny = isAboutDenial(fact, prompt);
  return claims.some(({ isDenied, isAbandoned }) => !(isAbandoned && hasGivenUp) && (mayDeny || !isDenied))
    ? 'claimed'
    : 'mentioned';
}

/** Marks a checklist. A `path` or a `symbol` must be claimed; the other matchers mean just what they say. */
export function markFacts(answer: AnswerText, { checklist, prompt }: AskedKey): Mark {
  const matched = matchFacts(checklist, answer);
  const whole = new Passage(answer.raw);
  const findings = new Map(
    checklist.map((fact) => [fact, find(fact, answer, whole, matched[fact.id] ?? false, prompt)]),
  );

  const mark = markChecklist(
    checklist,
    Object.fromEntries(checklist.map((fact) => [fact.id, findings.get(fact) === 'claimed'])),
  );
  const doubted = checklist.filter((fact) => isRequired(fact) && findings.get(fact) === 'mentioned');
  if (doubted.length === 0) return mark;

  return {
    ...mark,
    review: `it names ${doubted.map(({ id }) => id).join(', ')}, but does not seem to claim it`,
  };
}
