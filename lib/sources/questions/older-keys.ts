import type { Item } from '../../domain/item.js';
import { questionKeySchema, type AskedKey, type Fact, type QuestionKey } from '../matching/question-key.js';

/*
 * Release 0.1.0 had no graders for values, chains or quoted text, so its generator and its spreadsheets wrote
 * checklists and token F1 in their place. Those keys are still in users' sets and in stored plans. They are recognised
 * by the generator's wording and by their shape, so a key that its author has since edited is left as it is.
 */

type Reading = Pick<QuestionKey, 'type' | 'gt'>;

const VALUE =
  /^What (?:is the default of|value does) the .* Reply with only the value, as the code writes it\.$/;
const ENTRY = /^According to the table .* Reply with only the entry\.$/;
const HEADINGS = /^Which second-level headings does .* Reply with only the headings\.$/;
const CHAIN =
  /^Through which files does the shortest chain of .*? lead from (.+?) to (.+)\? Reply with only the paths between the two/;
const NUMBER_PATTERN = String.raw`(?<![\w.-]|\w[:,]|line )`;

/** The text that a generated fact stands for. Undefined for a fact that the generator did not write so. */
function generatedText({ id, desc, must, match }: Fact, index: number): string | undefined {
  const text = /^gives (.+)$/.exec(desc ?? '')?.[1];
  const isAsWritten =
    match.type === 'regex'
      ? match.value.startsWith(NUMBER_PATTERN)
      : [match.value].flat().join('\n') === text;

  return id === `f${index + 1}` && must === undefined && isAsWritten ? text : undefined;
}

function generatedReading(
  prompt: string,
  { type, checklist, profile, gt }: QuestionKey,
): Reading | undefined {
  if (type === 'token-f1')
    return profile === 'squad' && ENTRY.test(prompt) ? { type: 'text', gt } : undefined;

  const texts = checklist.flatMap((fact, index) => generatedText(fact, index) ?? []);
  if (type !== 'checklist' || texts.length === 0 || texts.length < checklist.length) return undefined;

  const [, from, to] = CHAIN.exec(prompt) ?? [];
  if (from && to) return { type: 'chain', gt: [from, ...texts, to] };
  if (HEADINGS.test(prompt)) return { type: 'list', gt: texts };
  if (ENTRY.test(prompt)) return { type: checklist[0]?.match.type === 'path' ? 'list' : 'text', gt: texts };
  return VALUE.test(prompt) && texts.length === 1 ? { type: 'value', gt: texts } : undefined;
}

function spreadsheetReading({ type, checklist: [fact, ...others] }: QuestionKey): Reading | undefined {
  const isOneSymbol = type === 'checklist' && others.length === 0 && fact?.match.type === 'symbol';
  return isOneSymbol && fact.id === 'answer' && fact.desc === fact.match.value
    ? { type: 'value', gt: [fact.desc ?? ''] }
    : undefined;
}

/** The key that grades answers to `prompt`. */
export function askedKey(prompt: string, key: QuestionKey): AskedKey {
  const reading = generatedReading(prompt, key) ?? spreadsheetReading(key);
  return { ...key, ...(reading && { ...reading, checklist: [] }), prompt };
}

export function keyFor(item: Item): AskedKey {
  return askedKey(item.prompt, questionKeySchema.parse(item.key));
}
