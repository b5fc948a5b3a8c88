import type { Command } from 'commander';
import { importAnswers, type ImportOptions } from '../../lib/operations/import-answers/import-answers.js';
import { regradeRun } from '../../lib/operations/regrade/regrade.js';
import { chooseJudge } from '../../lib/operations/regrade/spending.js';
import { buildReport } from '../../lib/results/analysis/report.js';
import type { RunStore } from '../../lib/storage/runs/run-store.js';
import { dollars, projectOf, withExample, withJson } from '../arguments.js';
import { untilInterrupted } from '../interruption.js';
import { describeVoidCells, printResults } from '../results.js';
import { EXIT, note } from '../terminal.js';

type Options = ImportOptions & { judge?: boolean; login?: boolean; budget?: number; json?: boolean };

/** Prints the report, and gives the exit code. */
async function conclude(run: RunStore, halted: boolean, options: Options): Promise<number> {
  const data = await run.read();
  printResults(run, buildReport(data), options);

  if (halted) {
    note(`Halted at the cap. "assay regrade ${run.id} --pending --budget USD" goes on under a higher one.`);
    return EXIT.halted;
  }

  const voided = describeVoidCells(data.rows);
  if (!voided) return EXIT.done;

  note(voided);
  return EXIT.refused;
}

export function define(command: Command): void {
  withJson(command)
    .option('--set <name|file>', 'the questions (optional when there is only one set)')
    .requiredOption('--answers <file>', 'JSON Lines, each with "id", "arm" and "answer"')
    .option('--run-id <id>', 'the name of the new run')
    .option('--judge', 'ask a judge (the default when "judge.model" or EVAL_JUDGE_MODEL_ID is set)')
    .option('--no-judge', 'ask no judge, and spend nothing')
    .option('--login', 'call the judge through its CLI, on your own subscription')
    .option('--budget <usd>', "the cap on the judge's spend", dollars);
  withExample(command, 'assay grade --set core --answers answers.jsonl --run-id imported');

  command.action(async () => {
    const options = command.opts<Options>();
    const project = await projectOf(command);
    const isJudged =
      options.judge ??
      options.login ??
      Boolean(project.config.judge.model ?? process.env.EVAL_JUDGE_MODEL_ID);
    const judge = isJudged ? (await chooseJudge(project, undefined, options.login)).judge : null;

    const run = await importAnswers(project, options);
    if (judge) note(`Asking the judge, ${judge.model}. --no-judge leaves it out.`);

    const judging = judge
      ? await untilInterrupted((signal) =>
          regradeRun(project, run, { rejudge: true, budget: options.budget, login: options.login, signal }),
        )
      : { halted: false };
    if (judging) process.exitCode = await conclude(run, judging.halted, options);
  });
}
