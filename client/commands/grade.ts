import { join } from 'node:path';
import type { Command } from 'commander';
import { buildReport } from '../../lib/analysis/report.js';
import { importAnswers, type ImportOptions } from '../../lib/grading/import-answers.js';
import { regradeRun } from '../../lib/regrade/regrade.js';
import { chooseJudge } from '../../lib/regrade/spending.js';
import { renderText } from '../../lib/report/text.js';
import { displayPath } from '../../lib/spec/text-file.js';
import { classOf } from '../../lib/store/outcome.js';
import type { RunStore } from '../../lib/store/run-store.js';
import { dollars, projectOf, withExample, withJson } from '../arguments.js';
import { untilInterrupted } from '../interruption.js';
import { terminalOptions } from '../report-output.js';
import { EXIT, note, print, printJson } from '../terminal.js';

type Options = ImportOptions & { judge?: boolean; budget?: number; json?: boolean };

/** Prints the report, and gives the exit code. */
async function conclude(run: RunStore, halted: boolean, { json }: Options): Promise<number> {
  const data = await run.read();
  const report = buildReport(data);
  if (json) printJson(report);
  else print(renderText(report, terminalOptions()));
  note(`Report: ${displayPath(join(run.folder, 'report.html'))}`);

  if (halted) {
    note(`Halted at the cap. "assay regrade ${run.id} --pending --budget USD" goes on under a higher one.`);
    return EXIT.halted;
  }

  const [first, ...others] = data.rows.filter(({ outcome }) => classOf(outcome) === 'void');
  if (!first) return EXIT.done;
  note(
    `${others.length + 1} of ${data.rows.length} cells are void. ${first.cell} is ${first.outcome}: ${first.error ?? ''}`,
  );
  return EXIT.refused;
}

export function define(command: Command): void {
  withJson(command)
    .option('--set <name|file>', 'the questions (optional when there is only one set)')
    .requiredOption('--answers <file>', 'JSON Lines, each with "id", "arm" and "answer"')
    .option('--run-id <id>', 'the name of the new run')
    .option('--judge', 'ask a judge (the default when "judge.model" or EVAL_JUDGE_MODEL_ID is set)')
    .option('--no-judge', 'ask no judge, and spend nothing')
    .option('--budget <usd>', "the cap on the judge's spend", dollars);
  withExample(command, 'assay grade --set core --answers answers.jsonl --run-id imported');

  command.action(async () => {
    const options = command.opts<Options>();
    const project = await projectOf(command);
    const isJudged = options.judge ?? Boolean(project.config.judge.model ?? process.env.EVAL_JUDGE_MODEL_ID);
    const judge = isJudged ? (await chooseJudge(project)).judge : null;

    const run = await importAnswers(project, options);
    if (judge) note(`Asking the judge, ${judge.model}. --no-judge leaves it out.`);

    const judging = judge
      ? await untilInterrupted((signal) =>
          regradeRun(project, run, { rejudge: true, budget: options.budget, signal }),
        )
      : { halted: false };
    if (judging) process.exitCode = await conclude(run, judging.halted, options);
  });
}
