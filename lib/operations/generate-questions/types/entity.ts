import { lineAt } from '../../../base/document.js';
import { escapePattern } from '../../../sources/matching/answer-text.js';
import type { Matcher } from '../../../sources/matching/question-key.js';
import { factsFor, fileByFile, type Draft, type QuestionType } from '../draft.js';
import type { Binding } from '../languages/language.js';
import type { Structure } from '../structure.js';

const NUMBER = /^-?\d[\d_]*(\.\d+)?$/;
const STRING = /^(['"])([^'"\\*`\n]{2,60})\1$/;
/** Names that may hold a secret. They are skipped, because a set is committed and its answers appear in reports. */
const MAY_BE_SECRET = /secret|passw|credential|token$|key$|salt$/i;
/** A guess gets these right too often. */
const GUESSABLE = [-1, 0, 1];

/** Accepts `30_000`, `30,000` and `30000`, but not a line number or a part of a longer number. */
function numberPattern(written: string): string {
  const [whole = '', fraction = ''] = written.replaceAll('_', '').split('.');
  const digits = whole.replace(/\B(?=(\d{3})+$)/g, '[_, ]?');
  const decimals = fraction.replace(/0+$/, '');
  const tail = decimals === '' ? String.raw`(?:\.0+)?` : `${escapePattern(`.${decimals}`)}0*`;

  return String.raw`(?<![\w.-]|\w[:,]|line )${digits}${tail}(?![\d_]|[.,]\d)`;
}

/** Undefined for a value that is computed, guessable or perhaps secret. */
function literalOf({ name, value }: Binding): { answer: string; match: Matcher } | undefined {
  if (NUMBER.test(value) && !GUESSABLE.includes(Number(value))) {
    return { answer: value, match: { type: 'regex', value: numberPattern(value) } };
  }

  const string = STRING.exec(value)?.[2]?.trim();
  if (!string || !/[a-z\d]{2}/i.test(string) || MAY_BE_SECRET.test(name)) return undefined;
  return { answer: string, match: { type: 'symbol', value: string } };
}

function* draftsOf(structure: Structure, path: string): Generator<Draft> {
  const { bindings } = structure.source(path);

  for (const binding of bindings) {
    const { name, owner, offset } = binding;
    const literal = literalOf(binding);
    const isBoundOnce = bindings.filter((other) => other.name === name && other.owner === owner).length === 1;
    if (!literal || !isBoundOnce) continue;

    const question = owner
      ? `What is the default of the parameter ${name} of the function ${owner} in ${path}?`
      : `What value does the constant ${name} have in ${path}?`;
    yield {
      prompt: `${question} Reply with only the value, as the code writes it.`,
      checklist: factsFor([literal.answer], () => literal.match),
      evidence: [`${path}:${lineAt(structure.tree.text(path), offset)}`],
      answer: literal.answer,
    };
  }
}

/** The prompt names the file, which makes these a negative control: structure should not help. */
export const entity: QuestionType = {
  cls: 'T1',
  name: 'entity',
  needs: 'top-level constant or parameter default with a literal value',
  drafts: (structure) => fileByFile(structure.sources, (path) => draftsOf(structure, path)),
};
