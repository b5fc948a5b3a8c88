import { basename, dirname, join, posix } from 'node:path';
import * as z from 'zod';
import type { Document } from '../../base/document.js';
import { InputError } from '../../base/input-error.js';
import { markdownName, readMarkdownFile } from '../../base/markdown-file.js';
import { isFolder } from '../../base/paths.js';
import { errorAt, strictObject, validate } from '../../base/validate.js';
import { behavioursSchema } from '../../domain/behaviour.js';

export const SPEC_SUFFIX = '-spec.md';
const LONGEST_SECONDS = 43_200;

const text = z.string().trim().min(1, 'this is empty. Fill it in or remove it.');
const seconds = z.number().positive().max(LONGEST_SECONDS);
const insidePath = text
  .transform((path) => posix.normalize(path).replace(/(?<=.)\/$/, ''))
  .refine(
    (path) => !/^(\/|(\.\.|\.git)(\/|$))/.test(path),
    'give a path inside the workspace, such as "test".',
  );

const commit = z.string({ error: 'give a commit, in quotes if it looks like a number.' }).min(1);
const testNames = z.array(z.string({ error: "give a test's name, in quotes if it looks like a number." }));

/** One line of a file, and what takes its place. Null removes it. */
const bugSchema = strictObject({
  file: insidePath,
  line: z.number().int().positive(),
  becomes: z.string().nullable(),
});
export type Bug = z.infer<typeof bugSchema>;

const fieldsSchema = strictObject({
  benchmark_task: z.union([z.string(), z.number()]).optional(),
  /** Accepted but ignored: the folder that holds the spec decides its tier. */
  tier: z.enum(['quick', 'full']).optional(),
  target_seconds: seconds.optional(),
  target_cost_usd: z.number().nonnegative().optional(),
  rubric_preset: text.optional(),
  requires_tdd_mode: z.boolean().default(false),
  // YAML reads the commands `true` and `false` as booleans.
  check: z.preprocess((value) => (typeof value === 'boolean' ? String(value) : value), text).optional(),
  check_report: insidePath.optional(),
  check_seconds: seconds.optional(),
  checks_at: insidePath.optional(),
  test_command: text.optional(),
  protect: z.array(text).optional(),
  editable: z.array(text).optional(),
  solution_deletes: z.array(insidePath.refine((path) => path !== '.', 'name a file.')).optional(),
  commit: commit.optional(),
  solution_commit: commit.optional(),
  bug: bugSchema.optional(),
  hidden_tests: z.array(insidePath).optional(),
  fail_to_pass: testNames.min(1, 'list at least one test, or remove this.').optional(),
  pass_to_pass: testNames.optional(),
  behaviours: behavioursSchema.optional(),
  /** The model that wrote the prompt. */
  prompt_by: text.optional(),
  packages: z
    .union([z.literal('project'), z.array(text).min(1)], {
      error: 'give "project", or a list of package names.',
    })
    .optional(),
});
export type SpecFields = z.infer<typeof fieldsSchema>;

const NEED_A_CHECK = ['check_report', 'check_seconds', 'checks_at', 'protect', 'editable'] as const;

export interface TaskSpec {
  name: string;
  path: string;
  title: string | undefined;
  /** All that the agent is told. */
  body: string;
  fields: SpecFields;
  frontMatter: Document;
  /** The folders beside the spec; undefined for those that it does not have. */
  folders: Record<'fixture' | 'checks' | 'solution', string | undefined>;
}

/** The name of the task that a file specifies. Undefined for a file that is not named as a spec. */
export function specName(path: string): string | undefined {
  return markdownName(path)?.match(/^(.+)-spec$/s)?.[1];
}

/** An error about one field of a spec's front matter. */
export function fieldError(spec: TaskSpec, field: keyof SpecFields, message: string): InputError {
  return errorAt(spec.frontMatter, [field], message);
}

/** Each field, and one that it does nothing without. */
const NEEDS = [
  ['solution_commit', 'commit'],
  ['solution_commit', 'check'],
  ['bug', 'commit'],
  ['bug', 'check'],
  ['hidden_tests', 'bug'],
  ['fail_to_pass', 'check_report'],
  ['pass_to_pass', 'fail_to_pass'],
] as const;

/** Checks the fields that name commits, and says whether the task's checks and solution come from those. */
function checkCommits(spec: TaskSpec): boolean {
  const { name, fields, folders } = spec;
  const lacking = NEEDS.find(
    ([field, needed]) => fields[field] !== undefined && fields[needed] === undefined,
  );
  if (lacking) throw fieldError(spec, lacking[0], `this needs "${lacking[1]}". Add that, or remove this.`);

  const [origin, another] = (['solution_commit', 'bug'] as const).filter((field) => fields[field]);
  if (!origin) return false;

  const clash = another ?? (['solution_deletes', 'checks_at'] as const).find((field) => fields[field]);
  if (clash) throw fieldError(spec, clash, `this cannot go with "${origin}". Remove one of the two.`);
  if (folders.checks ?? folders.solution)
    throw fieldError(
      spec,
      origin,
      `the task also has checks or a solution in ${name}/. Remove one of the two.`,
    );
  return true;
}

function checkCoherence(spec: TaskSpec): void {
  const { name, fields, folders } = spec;

  if (fields.commit !== undefined && folders.fixture) {
    throw fieldError(spec, 'commit', `the task also has ${name}/fixture/. Remove one of the two.`);
  }

  if (checkCommits(spec)) return;
  if (fields.check !== undefined) {
    if (folders.solution ?? fields.solution_deletes) return;
    throw fieldError(spec, 'check', `a check is proved on a solution first. Put one in ${name}/solution/.`);
  }

  const unused = NEED_A_CHECK.find((field) => fields[field] !== undefined);
  if (unused) throw fieldError(spec, unused, 'this does nothing without a check. Add "check", or remove it.');
  if (folders.checks)
    throw fieldError(spec, 'check', `this is missing. Add the command that runs ${name}/checks/.`);
}

export async function readSpec(path: string): Promise<TaskSpec> {
  const { frontMatter, body } = await readMarkdownFile(path);
  const fields = validate(frontMatter, fieldsSchema);
  if (body.trim() === '') {
    throw new InputError('the spec has no text, so the agent would be told nothing. Describe the task.', {
      file: frontMatter.file,
    });
  }

  const name = specName(path) ?? basename(path);
  const folder = (part: string) => {
    const candidate = join(dirname(path), name, part);
    return isFolder(candidate) ? candidate : undefined;
  };

  const spec = {
    name,
    path,
    title: /^# +Task: *(.+)$/m.exec(body)?.[1]?.trim(),
    body: body.trim(),
    fields,
    frontMatter,
    folders: { fixture: folder('fixture'), checks: folder('checks'), solution: folder('solution') },
  };
  checkCoherence(spec);
  return spec;
}
