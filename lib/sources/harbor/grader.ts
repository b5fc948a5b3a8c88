import { mapKeys, omit } from 'es-toolkit';
import { known } from '../../base/lists.js';
import { counted } from '../../base/wording.js';
import { UNGRADED, type Grader } from '../../domain/grading.js';

const rounded = (value: number) => Number(value.toFixed(4));

export const harborGrader: Grader = {
  judging: () => 'never',
  // The verifier is tried again, if it failed beside the agent.
  runsProgram: () => true,
  expects: () => [{ text: "The task's own verifier gives a reward of 1" }],
  inPlace: async () => (await import('./container.js')).inContainer,

  async grade({ item, stepResults }) {
    if (!stepResults) throw new Error(`The task "${item.id}" is graded in its container, and there is none.`);

    const [{ harborKeySchema }, { combined, scoreOf }] = await Promise.all([
      import('./key.js'),
      import('./rewards.js'),
    ]);
    const { steps, strategy } = harborKeySchema.parse(item.key);
    const results = await stepResults();
    const rewards = combined(
      results.map(({ values }) => values),
      strategy,
    );
    const score = scoreOf(rewards);

    const named = Object.entries(rewards).map(([name, value]) => `${name} ${rounded(value)}`);
    const skipped = steps.length - results.length;

    return {
      ...UNGRADED,
      score,
      passed: score === 1,
      verdict: score === 1 ? 'PASS' : 'FAIL',
      grade_detail: known([
        named.join(', '),
        skipped > 0 ? `${counted(skipped, 'step')} not taken` : null,
      ]).join('; '),
      metrics: mapKeys(omit(rewards, ['reward']), (_value, name) => `reward:${name}`),
      check_output: results
        .map(({ output, score: own }, index) =>
          steps[index]?.name ? `[${steps[index].name}: ${rounded(own)}]\n${output}` : output,
        )
        .join('\n'),
    };
  },
};
