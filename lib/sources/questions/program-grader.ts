import * as z from 'zod';
import { InputError } from '../../base/input-error.js';
import { objectOf } from '../../base/json.js';
import { likelyTypoOf } from '../../base/misspelling.js';
import type { GraderInput } from '../../domain/extension.js';
import type { GradingContext } from '../../domain/grading.js';
import type { Item } from '../../domain/item.js';
import { callProgram, DEFAULT_TIMEOUT_MS, extensionCommand } from '../extensions/user-program.js';
import type { Mark } from '../matching/checklist.js';
import { questionKeySchema, type GraderProgram } from '../matching/question-key.js';

const resultSchema = z.object(
  {
    score: z.number().min(0).max(1),
    detail: z.string().nullish(),
    passed: z.boolean().optional(),
    metrics: z.record(z.string(), z.number()).optional(),
  },
  { error: 'this is not an object.' },
);

function nameOf(program: GraderProgram): string {
  if ('command' in program) return `the grader "${program.command.join(' ')}"`;
  return `the grader "${program.name}" of ${program.file}`;
}

/** Has the user's own program score an answer. It throws when the program fails, hangs or gives no proper score. */
export async function markByProgram(
  item: Item,
  answer: string,
  { programFolder, signal }: Pick<GradingContext, 'programFolder' | 'signal'>,
): Promise<Mark> {
  const { id, cls, prompt, evidence } = item;
  const { program, gt, options = {} } = questionKeySchema.parse(item.key);
  if (!program || !programFolder) throw new Error(`The grader of "${id}" has not been stored.`);

  const input: GraderInput = { item: { id, cls, prompt, gt, options, evidence }, answer };
  const name = nameOf(program);
  const timeoutMs = program.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const call = { name, folder: await programFolder(program.tree), input, timeoutMs, signal };

  const argv = 'command' in program ? program.command : extensionCommand('.', 'graders', program.name);
  const given = await callProgram(argv, call);

  const { data, error } = resultSchema.safeParse(given);
  if (!data) {
    const [issue] = error.issues;
    const shown = JSON.stringify(given).slice(0, 200);
    const field = issue?.path.length ? `, whose "${issue.path.join('.')}" cannot be used` : '';
    throw new InputError(
      `${name} gave ${shown}${field}. Give { "score": a number from 0 to 1 }, and if you like "detail" as text, "passed" as true or false and "metrics" as numbers by name.`,
    );
  }

  for (const key of Object.keys(objectOf(given))) {
    const meant = likelyTypoOf(key, Object.keys(resultSchema.shape));
    if (meant && meant !== key) throw new InputError(`${name} gave "${key}". Did you mean "${meant}"?`);
  }

  const { score, detail, passed = score === 1, metrics = {} } = data;
  return { score, passed, grade_detail: detail ?? `scored by ${name}`, metrics };
}
