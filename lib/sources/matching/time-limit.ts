import { createContext, Script } from 'node:vm';
import { codeOf } from '../../base/input-error.js';

const BASE_LIMIT_MS = 1000;
const EXTRA_MS_PER_MEGABYTE = 1000;

const context = createContext({ job: undefined });
const runJob = new Script('job()');

/**
 * Runs a job that applies a key's patterns to `text`, and throws when it takes too long. The job goes through `vm`
 * only for its timeout, which is the one way to interrupt a backtracking regular expression in this thread.
 */
export function withinTimeLimit<T>(what: string, text: string, job: () => T): T {
  const timeout = BASE_LIMIT_MS + Math.floor((text.length / 1e6) * EXTRA_MS_PER_MEGABYTE);

  context.job = job;
  try {
    return runJob.runInContext(context, { timeout }) as T;
  } catch (cause) {
    if (codeOf(cause) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw cause;
    throw new Error(
      `The pattern of ${what} ran for over ${timeout} ms on this answer. Remove nested repetition such as (a+)+ from it, then use "assay regrade".`,
      { cause },
    );
  } finally {
    context.job = undefined;
  }
}
