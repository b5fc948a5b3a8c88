/** Prints how often the graders agree with a file of labelled answers. `--misses` also prints each miss. */
import { parseArgs } from 'node:util';
import { groupBy } from '../lib/base/lists.js';
import { tryFile, type Trial } from './labelled-answers.js';

function summary(name: string, trials: Trial[]): string {
  const misses = trials.filter(({ agrees }) => !agrees);
  const marked = misses.filter(({ mark }) => mark.review !== undefined).length;
  const passed = misses.filter(({ mark }) => mark.passed).length;
  const agreeing = trials.length - misses.length;

  return [
    `${name.padEnd(8)} ${agreeing} of ${trials.length} (${((100 * agreeing) / trials.length).toFixed(1)}%)`,
    `${passed} wrong passed`,
    `${misses.length - marked - passed} right failed`,
    `${marked} marked`,
  ].join(', ');
}

const { values, positionals } = parseArgs({
  options: { misses: { type: 'boolean' } },
  allowPositionals: true,
});
const [file = 'test/fixtures/labelled-answers/seen.jsonl'] = positionals;
const trials = tryFile(file);

const misses = values.misses ? trials.filter(({ agrees }) => !agrees) : [];
for (const { kind, question, expected, answer, label, mark } of misses) {
  console.log(`[${kind}] ${question} ${JSON.stringify(expected ?? '')}`);
  console.log(`  ${JSON.stringify(answer)}\n  labelled ${label}; ${mark.grade_detail}\n`);
}
for (const [kind, ofKind] of groupBy(trials, (trial) => trial.kind)) console.log(summary(kind, ofKind));
console.log(summary('all', trials));
