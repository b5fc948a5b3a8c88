import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import * as z from 'zod';
import type { Document } from '../../base/document.js';
import { InputError } from '../../base/input-error.js';
import { markdownName, readMarkdownFile } from '../../base/markdown-file.js';
import { errorAt, strictObject, validate } from '../../base/validate.js';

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
  commit: z.string({ error: 'give a commit, in quotes if it looks like a number.' }).min(1).optional(),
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

function checkCoherence(spec: TaskSpec): void {
  const { name, fields, folders } = spec;

  if (fields.commit !== undefined && folders.fixture) {
    throw fieldError(spec, 'commit', `the task also has ${name}/fixture/. Remove one of the two.`);
  }

  if (fields.check !== undefined) {
    if (folders.solution ?? fields.solution_deletes) return;
    throw fieldError(spec, 'check', `a check is proved on a solution first. Put one in ${name}/solution/.`);
  }

  const idle = NEED_A_CHECK.find((field) => fields[field] !== undefined);
  if (idle) throw fieldError(spec, idle, 'this does nothing without a check. Add "check", or remove it.');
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
    return existsSync(candidate) && statSync(candidate).isDirectory() ? candidate : undefined;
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
