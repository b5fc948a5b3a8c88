import { readFileSync } from 'node:fs';
import * as z from 'zod';
import type { Mark } from '../lib/sources/matching/checklist.js';
import { markQuestion } from '../lib/sources/questions/grader.js';

const scalar = z.union([z.string(), z.number()]).transform(String);

const labelledSchema = z.object({
  question: z.string(),
  kind: z.enum(['value', 'number', 'abstain', 'list', 'chain', 'path', 'text']),
  expected: z.union([scalar, z.array(scalar)]).nullish(),
  answer: z.string(),
  label: z.literal([0, 1]),
  style: z.string().optional(),
  language: z.string().optional(),
});
export type Labelled = z.infer<typeof labelledSchema>;

export interface Trial extends Labelled {
  mark: Mark;
  /** An answer that is marked for review never agrees. */
  agrees: boolean;
}

/**
 * Grades an answer with the key that its author would write: the grader of its kind's name, and the expected answer as
 * `gt`. A whole path is a `value`, as in a spreadsheet.
 */
export function tryAnswer(labelled: Labelled): Trial {
  const { question, kind, expected, answer, label } = labelled;
  const grader = { type: kind === 'path' ? 'value' : kind, gt: expected ?? undefined };
  const mark = markQuestion({ id: 'Q', cls: kind, prompt: question, grader }, answer);
  if (!mark) throw new Error(`The ${kind} grader gave no mark.`);

  return { ...labelled, mark, agrees: mark.review === undefined && mark.passed === (label === 1) };
}

export function tryFile(file: string): Trial[] {
  const lines = readFileSync(file, 'utf8').split('\n');
  return lines
    .filter((line) => line.trim() !== '')
    .map((line) => tryAnswer(labelledSchema.parse(JSON.parse(line))));
}
