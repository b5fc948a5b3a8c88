import * as z from 'zod';
import { logFormats } from './logs.js';

export const SOLUTION_FILE = 'gold.patch';
export const TESTS_FILE = 'test.patch';
export const SCRIPT_FILE = 'eval.sh';

/** How a row is graded. */
export const sweKeySchema = z.object({
  /** The stored tree of the three files above. */
  tree: z.string(),
  /** The files that the tests' patch touches. */
  testFiles: z.array(z.string()),
  format: z.enum(logFormats),
  failToPass: z.array(z.string()),
  passToPass: z.array(z.string()),
  /** Only a test that is reported as failed counts against the work. */
  isFailOnly: z.boolean(),
  solutionFiles: z.array(z.string()),
});
export type SweKey = z.infer<typeof sweKeySchema>;
