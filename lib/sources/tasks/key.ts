import * as z from 'zod';
import { presetSchema } from './rubrics/preset.js';

const checkSchema = z.object({
  command: z.string(),
  /** The id of the stored `checks/` folder. It is copied into the workspace at `at`. */
  tree: z.string().nullable(),
  at: z.string(),
  report: z.string().nullable(),
  /** The tests that pass on the solution. `proveTasks` fills them in during planning. */
  tests: z.array(z.string()),
  /** Set when the spec lists `tests`: those that fail with no change. The tests alone then decide, not the exit code. */
  failToPass: z.array(z.string()).optional(),
  /** Tests of the fixture that the solution's commit deleted. They may no longer compile. */
  staleTests: z.array(z.string()).optional(),
  /** By source file: the tests that take the place of those inside it. */
  inlineTests: z.record(z.string(), z.string()).optional(),
  /**
   * Globs. The check ignores the agent's changes to `protect` as it does those to tests, and keeps those to `editable`.
   */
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
