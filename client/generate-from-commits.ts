import { counted } from '../lib/base/wording.js';
import {
  tasksFromCommits,
  type Conversion,
  type HistoryOptions,
} from '../lib/operations/generate-tasks/from-commit.js';
import { REASONS } from '../lib/operations/generate-tasks/reasons.js';
import { printable } from '../lib/results/report/printable.js';
import type { Project } from '../lib/storage/project/project.js';
import { EXIT, note, print, printJson } from './terminal.js';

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
  conversion.result === 'dropped' && conversion.reason === REASONS.noPass.text;

/** `assay generate --from-commit`. Gives the exit code. */
export async function generateFromCommits(
  project: Project,
  revisions: string[],
  options: HistoryOptions,
  json = false,
): Promise<number> {
  const commits: Conversion[] = [];
  for await (const conversion of tasksFromCommits(project, revisions, { ...options, onNote: note })) {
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

  note(`Read each prompt, and then: assay run --tier ${options.tier}`);
  return EXIT.done;
}
