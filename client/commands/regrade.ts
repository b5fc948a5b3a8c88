import { Option, type Command } from 'commander';
import { counted } from '../../lib/base/wording.js';
import { regradeRun, type Regraded, type RegradeOptions } from '../../lib/operations/regrade/regrade.js';
import { printable } from '../../lib/results/report/printable.js';
import { dollars, runOf, withExample, withJson, withRun } from '../arguments.js';
import { untilInterrupted } from '../interruption.js';
import { EXIT, note, print, printJson } from '../terminal.js';

type Options = RegradeOptions & { json?: boolean };

function describe({ outcome, score, judge_score: judge }: Regraded['changes'][number]['before']): string {
  if (outcome !== 'ok') return outcome;
  return `${score?.toFixed(2) ?? 'unscored'}${judge === null ? '' : ` (judge ${judge.toFixed(2)})`}`;
}

function render(result: Regraded, { dryRun, rejudge, backfill }: Options): string {
  const did = (past: string, future: string) => (dryRun ? `Would ${future}` : past);
  const lines = [
    ...result.changes.map(({ cell, before, after }) => `${cell}  ${describe(before)} -> ${describe(after)}`),
    ...result.held_back.map(({ id, reason }) => `Held back "${id}": ${reason}.`),
    `${did('Changed', 'change')} ${result.changes.length} of ${counted(result.regraded, 'grade')} in run ${result.run}.`,
  ];

  if (result.behaviours_changed > 0)
    lines.push(
      `${did('Changed', 'change')} the behaviours of ${counted(result.behaviours_changed, 'cell')}.`,
    );
  if (rejudge) lines.push(`${did('Judged', 'judge')} ${counted(result.judged, 'answer')}.`);
  if (backfill)
    lines.push(`${did('Filled in', 'try to fill in')} the tokens of ${counted(result.backfilled, 'cell')}.`);
  if (result.judge_pending > 0 && !dryRun) {
    lines.push(
      `The judge has yet to grade ${counted(result.judge_pending, 'answer')}; --pending asks it for those.`,
    );
  }
  if (result.judge_fault !== null) lines.push(`The judge could not be asked: ${result.judge_fault}`);
  return lines.join('\n');
}

export function define(command: Command): void {
  withJson(withRun(command))
    .option('--dry-run', 'show what would change; write and spend nothing')
    .option('--rejudge', 'ask the judge again')
    .addOption(
      new Option('--pending', 'ask the judge only where it has no verdict').implies({ rejudge: true }),
    )
    .option('--login', 'call the judge through its CLI, on your own subscription')
    .option('--backfill', 'fill in missing tokens and baselines')
    .option('--budget <usd>', "a new cap for the run's whole spend", dollars)
    .option('--set <name|file>', "the run's set, if its file has moved");
  withExample(command, 'assay regrade --dry-run', 'assay regrade first --rejudge --budget 5');

  command.action(async () => {
    const options = command.opts<Options>();
    const { project, run } = await runOf(command);
    const result = await untilInterrupted((signal) => regradeRun(project, run, { ...options, signal }));
    if (!result) return;

    if (options.json) printJson(result);
    else print(printable(render(result, options)));

    if (!result.halted) return;
    note('Halted at the cap. Give --budget a higher one to go on.');
    process.exitCode = EXIT.halted;
  });
}
