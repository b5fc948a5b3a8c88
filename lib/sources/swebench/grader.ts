import { known } from '../../base/lists.js';
import { counted } from '../../base/wording.js';
import { UNGRADED, type Grader } from '../../domain/grading.js';
import { changesIn } from '../../runtime/sandbox/patch-changes.js';
import { describeFixed, sizeOf } from '../tasks/grader.js';
import { sweKeySchema } from './key.js';

export const swebenchGrader: Grader = {
  judging: () => 'never',
  runsProgram: () => true,
  expectedFiles: (item) => Promise.resolve(sweKeySchema.parse(item.key).solutionFiles),

  expects(item) {
    const { failToPass, passToPass } = sweKeySchema.parse(item.key);

    return known([
      ...describeFixed(failToPass),
      passToPass.length > 0 ? `None of ${counted(passToPass.length, 'test')} that passed before fails` : null,
    ]).map((text) => ({ text }));
  },

  async solve(item, sandbox, tree) {
    await (await import('./evaluate.js')).applySolution(sandbox, sweKeySchema.parse(item.key), tree);
  },

  async grade({ item, patch }, { workspace, signal }) {
    if (!patch || !workspace)
      throw new Error(`The row "${item.id}" is graded on a patch, and there is none.`);

    const { evaluate, EVALUATION_SECONDS: seconds } = await import('./evaluate.js');
    const changes = changesIn(patch);
    const { ending, summary, output, tests } = await evaluate(sweKeySchema.parse(item.key), changes, {
      workspace,
      seconds,
      signal,
    });
    const passed = ending === 'passed';

    return {
      ...UNGRADED,
      score: Number(passed),
      passed,
      verdict: passed ? 'PASS' : 'FAIL',
      grade_detail: passed ? summary : `not resolved: ${summary}`,
      check_output: output,
      tests,
      metrics: sizeOf(changes, item),
    };
  },
};
