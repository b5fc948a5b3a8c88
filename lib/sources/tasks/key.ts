import * as z from 'zod';
import { presetSchema } from './rubrics/preset.js';

const checkSchema = z.object({
  command: z.string(),
  /** The tree of `checks/`, and where it is laid. */
  tree: z.string().nullable(),
  at: z.string(),
  report: z.string().nullable(),
  /** The tests that pass on the solution, which the proof fills in. */
  tests: z.array(z.string()),
  /** Globs that add to and take from the files that the agent cannot change for the check. */
  protect: z.array(z.string()),
  editable: z.array(z.string()),
  solution: z.object({ tree: z.string().nullable(), deletes: z.array(z.string()) }),
});
export type Check = z.infer<typeof checkSchema>;

/** How a task is graded. It names stored trees, since a worker may have no checkout. */
export const taskKeySchema = z.object({
  /** The name of the spec's file. */
  spec: z.string(),
  preset: presetSchema.nullable(),
  check: checkSchema.nullable(),
  /** How long each command of the grader may run. */
  seconds: z.number(),
  testFirst: z.object({ command: z.string().nullable() }).nullable(),
});
export type TaskKey = z.infer<typeof taskKeySchema>;
