import { attempt } from 'es-toolkit';
import * as z from 'zod';
import { canonicalJson } from '../base/hash.js';
import { listOf, messageOf } from '../base/input-error.js';
import { strictObject, uniqueIds } from '../base/validate.js';

export const BEHAVIOURS_VERSION = 1;
export const LAST_EDIT = 'last-edit';

const text = z.string().trim().min(1, 'this is empty. Fill it in or remove it.');
const count = z.number().int().nonnegative();
const texts = z.union([text, z.array(text).min(1)]);

export const patternSchema = z
  .string({ error: 'give one pattern, as text. Put | between choices.' })
  .min(1, 'this is empty. Fill it in or remove it.')
  .superRefine((source, context) => {
    const [error] = attempt(() => new RegExp(source));
    if (error)
      context.addIssue(`${messageOf(error)}. Write a JavaScript pattern, with \\ before a literal bracket.`);
  });

/** Patterns that compile, and could never match the command that was meant. */
const commandSchema = patternSchema
  .refine((source) => !source.includes('\b'), 'in JSON, \\b is a backspace. Write \\\\b.')
  .refine(
    (source) => !/&&|^\s/.test(source),
    'this is matched against one simple command at a time. Give only its words.',
  )
  .refine((source) => !/^\/.+\/[gim]*$/.test(source), 'write the pattern without slashes and flags.');

/** What can be said of one step of an attempt. */
const stepFields = {
  ran: commandSchema.optional().describe('A pattern that matches at the start of a simple command.'),
  tool: text.optional().describe('The name of a tool, in which * stands for any text.'),
  skill: text.optional().describe('The name of a skill, or * for any.'),
  subagent: text.optional().describe('The name of a subagent, or * for any.'),
  input: patternSchema.optional().describe("A pattern over the tool's arguments."),
  succeeded: z.boolean().optional(),
};
const STEP_KINDS = ['ran', 'tool', 'skill', 'subagent'] as const;
const KINDS = [...STEP_KINDS, 'changed', 'hook', 'judge'] as const;

/** The keys that only a condition on steps can have. */
const OF_STEPS = ['input', 'succeeded', 'min', 'max', 'before', 'after'] as const;

/** The first thing that is wrong with a condition whose kind must be one of `kinds`. */
function problemOf(
  value: Record<string, unknown>,
  kinds: readonly string[],
): { path: string[]; message: string } | undefined {
  const at = (key: string, message: string) => ({ path: [key], message });
  const [kind, second] = kinds.filter((key) => value[key] !== undefined);

  if (kind === undefined) return { path: [], message: `say what to look for, with one of ${listOf(kinds)}.` };
  if (second !== undefined) return at(second, `this cannot go with "${kind}". Make two behaviours.`);

  const stepKey = OF_STEPS.find((key) => value[key] !== undefined);
  const isAboutSteps = STEP_KINDS.some((each) => each === kind);
  if (stepKey && !isAboutSteps) return at(stepKey, `this cannot go with "${kind}". Remove it.`);

  const { never, min, max } = value;
  if (never && (min ?? max) !== undefined)
    return at('never', 'this is the same as "max": 0. Remove it, or "min" and "max".');
  if (Number(min) > Number(max)) return at('max', 'this is below "min". Raise it.');
  if (min === 0 && max === undefined)
    return at('min', 'every attempt would meet this. Raise it, or add "max".');
  return undefined;
}

function checkKind(kinds: readonly string[]) {
  return (value: Record<string, unknown>, context: z.RefinementCtx): void => {
    const problem = problemOf(value, kinds);
    if (problem) context.addIssue({ code: 'custom', ...problem });
  };
}

const stepSchema = strictObject(stepFields, '{ "ran": "git commit" }').superRefine(checkKind(STEP_KINDS));
export type StepCondition = z.infer<typeof stepSchema>;

const conditionFields = {
  ...stepFields,
  changed: texts.optional().describe('Globs of files.'),
  hook: text.optional().describe("A hook's event, its name as a component, or a piece of its command."),
  judge: text.optional().describe('A statement that the judge checks against the transcript.'),
  never: z.boolean().optional().describe('It is wanted that this does not happen.'),
  min: count.optional(),
  max: count.optional(),
  before: stepSchema.optional(),
  after: z
    .union([z.literal(LAST_EDIT), stepSchema], {
      error: `give "${LAST_EDIT}", or a step such as { "tool": "Read" }.`,
    })
    .optional(),
};
const conditionSchema = strictObject(conditionFields, '{ "changed": "src/**" }').superRefine(
  checkKind(KINDS),
);
export type Condition = z.infer<typeof conditionSchema>;

export const behaviourSchema = strictObject({
  id: z.string().regex(/^\w[\w.:-]*$/, 'use letters, digits and hyphens.'),
  ...conditionFields,
  when: conditionSchema.optional().describe('Without this, the behaviour is null.'),
  arms: z.array(text).min(1).optional().describe('In any other arm, the behaviour is null.'),
  rule: z
    .string()
    .regex(/^.+:[1-9]\d*$/, 'give a file and a line, such as "CLAUDE.md:12".')
    .optional()
    .describe('The rule that asks for it.'),
  rule_text: text.optional().describe("The rule's words, by which it is found when it has moved."),
  written_by: text.optional().describe('The model that drafted it.'),
}).superRefine(checkKind(KINDS));
export type Behaviour = z.infer<typeof behaviourSchema>;

export const behavioursSchema = z.array(behaviourSchema).superRefine(uniqueIds);

/** What a row holds of its attempt's behaviours. Rows of a run that has none lack these. */
export const observedSchema = z.object({
  /** True when the attempt did as wanted. Null when that could not be seen, or does not apply. */
  behaviours: z.record(z.string(), z.boolean().nullable()).optional(),
  /** What shows each: the command, the judge's quotation, or why it is null. */
  behaviour_notes: z.record(z.string(), z.string()).optional(),
  /** The skills that the agent loaded, in order. */
  skills_used: z.array(z.string()).optional(),
});
export type Observed = z.infer<typeof observedSchema>;

/** The note of a behaviour that is null until the judge is asked again. */
export const NO_VERDICT = 'The judge has given no verdict.';

export function awaitsJudge({ behaviour_notes: notes = {} }: Observed): boolean {
  return Object.values(notes).includes(NO_VERDICT);
}

/** A rule that a behaviour cites, as it was found when the run was planned. */
export const plannedRuleSchema = z.object({
  place: z.string(),
  text: z.string(),
  /** The arms whose set-up has it. */
  arms: z.array(z.string()),
});
export type PlannedRule = z.infer<typeof plannedRuleSchema>;

/** An item's own behaviours take the place of the run's that have the same id. */
export function behavioursOf(
  run: { behaviours?: Behaviour[] },
  item: { behaviours?: Behaviour[] },
): Behaviour[] {
  const { behaviours: own = [] } = item;
  return [...(run.behaviours ?? []).filter(({ id }) => !own.some((other) => other.id === id)), ...own];
}

/** The run's behaviours, and then those of each item. Several may have one id. */
export function everyBehaviour(run: {
  behaviours?: Behaviour[];
  items: { behaviours?: Behaviour[] }[];
}): Behaviour[] {
  return [run, ...run.items].flatMap(({ behaviours = [] }) => behaviours);
}

/** A behaviour, and every condition within it. */
export function conditionsIn({ when, ...behaviour }: Behaviour): Condition[] {
  return [behaviour, ...(when ? [when] : [])].flatMap((condition) => {
    const { before, after } = condition;
    return [condition, ...(before ? [before] : []), ...(typeof after === 'object' ? [after] : [])];
  });
}

export function needsJudge(behaviour: Behaviour): boolean {
  return conditionsIn(behaviour).some(({ judge }) => judge !== undefined);
}

export function needsPatch(behaviour: Behaviour): boolean {
  return conditionsIn(behaviour).some(({ changed, after }) => changed !== undefined || after === LAST_EDIT);
}

/** What decides a behaviour's value, as text that is equal for two that mean the same. */
export function meaningOf({ id, rule, rule_text, written_by, ...condition }: Behaviour): string {
  return canonicalJson(condition);
}
