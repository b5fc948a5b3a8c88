import * as z from 'zod';
import { strictObject, uniqueIds } from '../../base/validate.js';
import { behavioursSchema } from '../../domain/behaviour.js';
import { timeoutSchema } from '../../domain/config.js';
import {
  factsSchema,
  graderTypes,
  literalSchema,
  pathSchema,
  patternSchema,
  type QuestionKey,
} from '../matching/question-key.js';
import { isQuantity } from '../matching/reader/numbers.js';
import { f1Profiles } from '../matching/token-f1.js';

export const SET_VERSION = 1;

const text = z.string().refine((value) => value.trim() !== '', 'this is empty. Fill it in.');
const truth = z.union([z.string(), z.array(z.string())], {
  error: 'give text, or a list of texts. Put a number in quotes.',
});
const review = z
  .enum(['list', 'judge'])
  .optional()
  .describe('What becomes of an answer that the rules cannot tell: it is listed, or the judge decides it.');

/** A whole number is a natural id in YAML and in other tools' files. */
export const idSchema = z.union([text, z.int().transform(String)], { error: 'give an id, as text.' });

const graderSchema = strictObject({
  type: z.string().optional(),
  gt: truth.optional().describe('The truth, for every type but checklist, abstain and llm.'),
  rivals: z
    .array(literalSchema)
    .optional()
    .describe('Wrong answers of the same kind, for value, list and chain.'),
  review,
  profile: z.enum(f1Profiles).optional().describe('The tokeniser of token-f1.'),
  rubric: text.optional().describe('What the judge scores against, for llm.'),
  checklist: factsSchema.optional(),
  forbidden: factsSchema.optional(),
  abstainMarkers: z.array(literalSchema).optional(),
  command: z
    .array(text, { error: 'give a list of words, such as ["node", "assay/grade.js"].' })
    .optional()
    .describe('The program that scores an answer, for command.'),
  files: z.array(text).optional().describe('Other files and folders that the command needs.'),
  options: z.record(z.string(), z.unknown()).optional().describe('Anything to pass to your own grader.'),
  timeoutMs: timeoutSchema.optional().describe('How long your own grader may take on one answer.'),
});

const fieldsSchema = strictObject({
  id: idSchema,
  cls: text.describe('The class that reports group by, such as lookup, structural, blast, arch or abstain.'),
  label: z.string().optional(),
  prompt: text,
  enabled: z.boolean().optional().describe('False leaves the question out of runs.'),
  retired: z.record(z.string(), z.unknown()).optional(),
  checklist: factsSchema.optional().describe('Facts that a right answer states.'),
  forbidden: factsSchema.optional().describe('Claims that a right answer does not make.'),
  grader: graderSchema.optional(),
  behaviours: behavioursSchema
    .optional()
    .describe('How the attempt should go. With no other key, they score it.'),
  leak_terms: z.array(text).optional().describe('Text whose presence in the sandbox gives the answer away.'),
  provenance: strictObject({
    verified_by: z.string().optional(),
    evidence: z.array(text).optional().describe('Files that hold the answer, as "path" or "path:line".'),
    note: z.string().optional(),
  }).optional(),
  examples: strictObject({
    right: z.array(z.string()).optional(),
    wrong: z.array(z.string()).optional(),
  })
    .optional()
    .describe('Answers that "assay verify" grades.'),
});
export type Question = z.infer<typeof fieldsSchema>;

export function keyOf({ cls, grader = {}, checklist, forbidden }: Question): QuestionKey {
  const type = grader.type ?? (cls === 'abstain' ? 'abstain' : 'checklist');

  return {
    type: graderTypes.find((builtIn) => builtIn === type) ?? 'command',
    checklist: grader.checklist ?? checklist ?? [],
    forbidden: grader.forbidden ?? forbidden ?? [],
    gt: [grader.gt ?? []].flat(),
    profile: grader.profile ?? 'squad',
    rubric: grader.rubric ?? '',
    abstainMarkers: grader.abstainMarkers ?? [],
    ...(grader.rivals && { rivals: grader.rivals }),
    ...(grader.review === 'judge' && { review: grader.review }),
    ...(grader.options && { options: grader.options }),
  };
}

export function isScoredByBehaviours(question: Question): boolean {
  const { type, checklist, forbidden } = keyOf(question);
  return (
    type === 'checklist' && checklist.length + forbidden.length === 0 && Boolean(question.behaviours?.length)
  );
}

const numberSchema = z
  .string()
  .refine(isQuantity, 'this is not a number. Write it as 30000, -0.5 or "30 s", or use the type "value".');

/** What each entry of `gt` must be, for the graders that read it. */
const TRUTHS: Partial<Record<QuestionKey['type'], z.ZodType>> = {
  value: literalSchema,
  number: numberSchema,
  list: literalSchema,
  chain: literalSchema,
  text: literalSchema,
  path: pathSchema,
  set: pathSchema,
  contains: literalSchema,
  regex: patternSchema,
  'token-f1': text,
};

function checkGradable(question: Question, key: QuestionKey, context: z.RefinementCtx): void {
  if (question.enabled === false || isScoredByBehaviours(question)) return;

  const { grader = {} } = question;
  const truthSchema = TRUTHS[key.type];
  const refuse = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });

  if (key.type === 'checklist' && key.checklist.length === 0) {
    refuse([], 'there is no way to grade it. Add a "checklist" of facts, or a "grader" with a "type".');
  }
  if (key.type === 'llm' && key.rubric === '') {
    refuse(['grader'], 'the llm grader has nothing to score against. Add a "rubric".');
  }
  if (grader.type === 'command' && !grader.command?.length) {
    refuse(
      ['grader'],
      'the command grader has no program. Add a "command", such as ["node", "assay/grade.js"].',
    );
  }
  if (grader.type !== 'command' && (grader.command ?? grader.files)) {
    refuse(['grader'], '"command" and "files" are only for the command grader. Set "type" to "command".');
  }
  if (!truthSchema) return;

  if (key.gt.length === 0) refuse(['grader'], `the ${key.type} grader has no truth. Add it as "gt".`);
  for (const issue of key.gt.flatMap((entry) => truthSchema.safeParse(entry).error?.issues ?? [])) {
    refuse(['grader', 'gt'], issue.message);
  }
}

/** The schemas of a list of questions and of a whole set, in a project whose extensions add these graders. */
export function setSchemas(addedGraders: readonly string[] = []) {
  const grader = graderSchema
    .extend({ type: z.enum([...graderTypes, ...addedGraders]).optional() })
    .optional();
  const questionsSchema = z
    .array(
      fieldsSchema.extend({ grader }).superRefine((question, context) => {
        const isAdded = addedGraders.includes(question.grader?.type ?? '');
        checkGradable(question, isAdded ? { ...keyOf(question), type: 'command' } : keyOf(question), context);
      }),
    )
    .superRefine(uniqueIds);

  const setSchema = strictObject({
    $schema: z.string().optional(),
    version: z
      .literal(SET_VERSION, {
        error: `this release reads version ${SET_VERSION}. Upgrade Assay, or correct the number.`,
      })
      .optional(),
    set: text.optional().describe("The name in reports. The default is the file's name."),
    caveats: z.array(text).optional().describe('What every report on this set must tell its reader.'),
    review,
    questions: questionsSchema,
  });
  return { questionsSchema, setSchema };
}

export type QuestionSet = z.infer<ReturnType<typeof setSchemas>['setSchema']>;

/** The shape of the KX experiment's questions, which are graded by its own token F1. */
export const kxQuestionsSchema = z
  .array(strictObject({ id: idSchema, type: text, query: text, truth: text }))
  .superRefine(uniqueIds)
  .transform((entries) =>
    entries.map((entry): Question => ({
      id: entry.id,
      cls: entry.type,
      prompt: entry.query,
      grader: { type: 'token-f1', profile: 'kx', gt: entry.truth },
    })),
  );
