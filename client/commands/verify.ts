import type { Command } from 'commander';
import { describePlace } from '../../lib/base/input-error.js';
import { counted } from '../../lib/base/wording.js';
import { verifyTaskSet, type TaskVerification } from '../../lib/operations/generate-tasks/verify-set.js';
import { verifySet, type Verification, type VerifyOptions } from '../../lib/operations/verify/verify.js';
import { printable } from '../../lib/results/report/printable.js';
import { defaultSetOf, findTaskSet } from '../../lib/sources/tasks/sets.js';
import { projectOf, withExample, withJson } from '../arguments.js';
import { EXIT, note, print, printJson } from '../terminal.js';

type Options = VerifyOptions & { strict?: boolean; json?: boolean };

function render(verification: Verification | TaskVerification): string {
  const { set, file, findings } = verification;
  const isOfTasks = 'tasks' in verification;
  const lines = findings.map(({ level, item, line, message }: Verification['findings'][number]) => {
    const place =
      item === undefined || isOfTasks ? '' : `${describePlace({ file, line })}  question "${item}": `;
    return `${level}: ${place}${message}`;
  });
  const items = isOfTasks ? counted(verification.tasks, 'task') : counted(verification.questions, 'question');
  const tally = (level: string) =>
    counted(findings.filter((finding) => finding.level === level).length, level);

  return [...lines, `${set}: ${items}, ${tally('error')}, ${tally('warning')}.`].join('\n');
}

export function define(command: Command): void {
  withJson(command)
    .option('--set <name|file>', 'the questions or tasks (default: "defaults.set", or the only one)')
    .option('--commit <rev>', 'the commit to check it against (default: HEAD)')
    .option('--no-backends', 'do not start the backends to read their instructions')
    .option('--strict', 'exit 1 on a warning too');
  withExample(command, 'assay verify --set core');

  command.action(async () => {
    const options = command.opts<Options>();
    const project = await projectOf(command);
    const set = options.set ?? defaultSetOf(project);
    const tasks = findTaskSet(project, set);
    const verification = await (tasks
      ? verifyTaskSet(project, tasks, note)
      : verifySet(project, { ...options, set }));
    const passed = !verification.findings.some(({ level }) => level === 'error' || options.strict);

    if (options.json) printJson({ ...verification, passed });
    else print(printable(render(verification)));
    if (!passed) process.exitCode = EXIT.refused;
  });
}
