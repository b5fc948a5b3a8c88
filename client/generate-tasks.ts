import { InputError } from '../lib/base/input-error.js';
import { counted } from '../lib/base/wording.js';
import { tasksFromCommits, type Conversion } from '../lib/operations/generate-tasks/from-commit.js';
import { printable } from '../lib/results/report/printable.js';
import type { Tier } from '../lib/sources/tasks/tiers.js';
import type { Project } from '../lib/storage/project/project.js';
import { EXIT, note, print, printJson } from './terminal.js';

export interface TaskFlags {
  tier?: Tier;
  check?: string;
  checkReport?: string;
  json?: boolean;
}

const OUTPUT_LINES = 6;

function describe(conversion: Conversion): string {
  const heading = `${conversion.result.padEnd(8)} ${conversion.commit.slice(0, 7)}  ${conversion.subject}`;
  const details =
    conversion.result === 'dropped'
      ? [
          conversion.reason,
          ...(conversion.output ?? '')
            .split('\n')
            .filter(Boolean)
            .slice(-OUTPUT_LINES)
            .map((line) => `| ${line}`),
        ]
      : [conversion.spec];
  return printable([heading, ...details].join(`\n${' '.repeat(18)}`));
}

const failsOnItsSolution = (conversion: Conversion) =>
  conversion.result === 'dropped' && conversion.reason.startsWith('on the solution');

/** `assay generate --from-commit`. Gives the exit code. */
export async function generateTasks(
  project: Project,
  revisions: string[],
  flags: TaskFlags,
): Promise<number> {
  const { tier = 'quick', check, checkReport, json } = flags;
  if (checkReport !== undefined && check === undefined) {
    throw new InputError('--check-report names the file that --check writes. Give both, or neither.');
  }

  const commits: Conversion[] = [];
  for await (const conversion of tasksFromCommits(project, revisions, {
    tier,
    check,
    check_report: checkReport,
    onNote: note,
  })) {
    commits.push(conversion);
    (json ? note : print)(describe(conversion));
  }
  if (json) printJson({ schema_version: 1, commits });

  const tasks = commits.filter(({ result }) => result !== 'dropped').length;
  note(`${counted(tasks, 'task')} from ${counted(commits.length, 'commit')}.`);
  if (commits.some(failsOnItsSolution)) {
    note(
      'A check has no network. "assay doctor" shows what it has, and "environment" in assay/config.json adds to that. Say how to run the tests with --check.',
    );
  }
  if (tasks === 0) return EXIT.refused;

  note(
    `Each prompt is only a commit's message. Add the names that its tests rely on, then: assay run --tier ${tier}`,
  );
  note("Keep assay/ out of your test runner's search, since it now holds copies of tests.");
  return EXIT.done;
}
