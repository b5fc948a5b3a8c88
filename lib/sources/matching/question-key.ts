import * as z from 'zod';
import { messageOf, suggest } from '../../base/input-error.js';
import { strictObject, uniqueIds } from '../../base/validate.js';
import { extensionRefSchema } from '../../domain/plan.js';
import { folded } from './answer-text.js';
import { normalPath } from './paths.js';
import { f1Profiles } from './token-f1.js';

const MATCHER_TYPES = ['path', 'any-of', 'all-of', 'regex', 'symbol', 'near'];
const MATCHES_EVERYTHING = 'this would match every answer. Give the text to look for.';

export const literalSchema = z.string().refine((text) => folded(text).trim() !== '', MATCHES_EVERYTHING);
export const pathSchema = z.string().refine((text) => normalPath(text) !== '', MATCHES_EVERYTHING);

export const patternSchema = z
  .string()
  .min(1, MATCHES_EVERYTHING)
  .superRefine((source, context) => checkPattern(source, '', context));

function checkPattern(source: string, flags: string, context: z.RefinementCtx): void {
  try {
    new RegExp(source, flags);
  } catch (error) {
    context.addIssue(`this pattern does not compile. ${messageOf(error)}. Escape a literal with "\\".`);
  }
}

function unknownMatcher(input: unknown): string {
  const type = z.object({ type: z.string() }).safeParse(input).data?.type;
  const problem =
    type === undefined ? 'give a matcher, with a "type" and a "value".' : `unknown matcher type "${type}".`;
  return `${problem}\n${suggest(type ?? '', MATCHER_TYPES, 'types')}`;
}

const literals = z.array(literalSchema).min(1, 'give at least one text to look for.');
const source = z.string().min(1, MATCHES_EVERYTHING);
const flags = z
  .string()
  .regex(/^[gimsuv]*$/, 'the flags are i, m, s, u and v.')
  .optional();

const matcherSchema = z.discriminatedUnion(
  'type',
  [
    strictObject({ type: z.literal('path'), value: pathSchema }),
    strictObject({ type: z.literal('any-of'), value: literals }),
    strictObject({ type: z.literal('all-of'), value: literals }),
    strictObject({ type: z.literal('symbol'), value: literalSchema }),
    strictObject({ type: z.literal('regex'), value: source, flags }).superRefine((matcher, context) =>
      checkPattern(matcher.value, matcher.flags ?? '', context),
    ),
    strictObject({
      type: z.literal('near'),
      value: z.tuple([source, source], { error: 'give a list of two patterns.' }),
      flags,
      within: z.number().int().nonnegative().optional().describe('The most characters between the two.'),
    }).superRefine((matcher, context) => {
      for (const pattern of matcher.value) checkPattern(pattern, matcher.flags ?? '', context);
    }),
  ],
  { error: (issue) => unknownMatcher(issue.input) },
);
export type Matcher = z.infer<typeof matcherSchema>;

const factSchema = strictObject({
  id: z.string().min(1),
  must: z.boolean().optional().describe('False makes the fact optional.'),
  desc: z.string().optional().describe('The fact in words, which the judge reads.'),
  match: matcherSchema,
});
export type Fact = z.infer<typeof factSchema>;

export const factsSchema = z.array(factSchema).superRefine(uniqueIds);

/** An extension may use one of these names for its own grader, which then takes precedence, since it may be older. */
export const replaceableTypes = ['value', 'number', 'list', 'chain', 'text'] as const;

export const graderTypes = [
  'checklist',
  ...replaceableTypes,
  'abstain',
  'path',
  'contains',
  'regex',
  'set',
  'token-f1',
  'llm',
  'command',
] as const;

/** The user's own grader: a command, or an extension's. `tree` is named for the hash of its files. */
const programSchema = z.union([
  z.object({ command: z.array(z.string()), tree: z.string(), timeoutMs: z.number().optional() }),
  extensionRefSchema.extend({ timeoutMs: z.number().optional() }),
]);
export type GraderProgram = z.infer<typeof programSchema>;

/** A question's key as a plan stores it, with every default filled in. */
export const questionKeySchema = z.object({
  type: z.enum(graderTypes),
  checklist: factsSchema,
  forbidden: factsSchema,
  gt: z.array(z.string()),
  profile: z.enum(f1Profiles),
  rubric: z.string(),
  abstainMarkers: z.array(z.string()),
  rivals: z.array(z.string()).optional(),
  /** Present when the judge decides the answers that the rules cannot. */
  review: z.literal('judge').optional(),
  /** These two are only for the type `command`, which is also what an extension's grader is stored as. */
  program: programSchema.optional(),
  options: z.record(z.string(), z.unknown()).optional(),
});
export type QuestionKey = z.infer<typeof questionKeySchema>;

/** A key with its question, which tells a grader what is asked about and what is already given. */
export type AskedKey = QuestionKey & { prompt: string };
