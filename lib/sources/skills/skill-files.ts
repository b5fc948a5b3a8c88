/** The files in which skill-creator, and the tools that share its file names, keep a skill's cases. */
import * as z from 'zod';
import type { Document } from '../../base/document.js';
import { isObject, objectOf, objectsOf } from '../../base/json.js';
import { validate } from '../../base/validate.js';

const text = z.string().trim().min(1, 'this is empty. Fill it in.');
const statements = z.array(
  z.preprocess(
    (each) => (isObject(each) ? (each.text ?? each.description) : each),
    z.string({ error: 'give a statement as text, or an object with "text".' }).pipe(text),
  ),
);

const evalSchema = z
  .looseObject({
    id: z.union([text, z.number().transform(String)]).optional(),
    prompt: text.optional(),
    question: text.optional(),
    files: z.array(text).nullish(),
    expectations: statements.nullish(),
    assertions: statements.nullish(),
    expected_behavior: statements.nullish(),
    expected_output: z.string().nullish(),
    ground_truth: z.string().nullish(),
    should_trigger: z.boolean().nullish(),
  })
  .refine((each) => each.prompt ?? each.question, 'it asks nothing. Add a "prompt".')
  .transform((each) => {
    const listed = [each.expectations, each.assertions, each.expected_behavior].flatMap((list) => list ?? []);
    const outcome = (each.expected_output ?? each.ground_truth)?.trim();
    return {
      id: each.id,
      prompt: each.prompt ?? each.question ?? '',
      files: each.files ?? [],
      isWanted: each.should_trigger ?? true,
      statements: listed.length === 0 && outcome ? [`The outcome is as follows. ${outcome}`] : listed,
    };
  });
export type SkillEval = z.infer<typeof evalSchema>;

/** A case's own id, or else its place in the list, from 1. */
export const evalIdOf = ({ id }: SkillEval, index: number) => id ?? String(index + 1);

const evalsSchema = z.array(evalSchema).superRefine((evals, context) => {
  const ids = evals.map(evalIdOf);

  for (const [index, id] of ids.entries()) {
    const first = ids.indexOf(id);
    if (first === index) continue;

    const message = [first, index].every((place) => evals[place]?.id !== undefined)
      ? 'an earlier case has this id. Change one.'
      : `two cases would be "${id}", since one with no id is known by its place. Give each case an id.`;
    context.addIssue({ code: 'custom', path: [index, 'id'], message });
  }
});

export function readEvals(document: Document): SkillEval[] {
  if (Array.isArray(document.value)) return validate(document, evalsSchema);
  if ('question' in objectOf(document.value)) return [validate(document, evalSchema)];
  if ('cases' in objectOf(document.value)) return validate(document, z.object({ cases: evalsSchema })).cases;
  return validate(document, z.object({ evals: evalsSchema })).evals;
}

const triggersSchema = z.array(
  z.looseObject({ query: text, should_trigger: z.boolean(), written_by: z.string().optional() }),
);
export type Trigger = z.infer<typeof triggersSchema>[number];

export function isTriggerFile({ value }: Document): boolean {
  return objectsOf(value).some(
    (entry) => 'should_trigger' in entry && !('prompt' in entry || 'question' in entry),
  );
}

export function readTriggers(document: Document): Trigger[] {
  return validate(document, triggersSchema);
}
