import { Option, type Command } from 'commander';
import { InputError } from '../../lib/base/input-error.js';
import {
  DEFAULT_COUNT,
  generateSet,
  type GenerateOptions,
} from '../../lib/operations/generate-questions/generate.js';
import { tiers } from '../../lib/sources/tasks/tiers.js';
import type { Project } from '../../lib/storage/project/project.js';
import { projectOf, wholeNumber, withExample, withJson } from '../arguments.js';
import type { TaskFlags } from '../generate-tasks.js';
import { note, print, printJson } from '../terminal.js';

type Options = Partial<GenerateOptions> & { json?: boolean };

async function generateQuestions(project: Project, { out, json, ...options }: Options): Promise<void> {
  if (out === undefined) {
    throw new InputError(
      'Say where the set goes, as in "--out assay/questions/generated.json", or give --from-commit for tasks.',
    );
  }

  const { set, skipped, namingTheFile } = await generateSet(project, { ...options, out });
  const types: Record<string, number> = {};
  for (const { cls } of set.questions) types[cls] = (types[cls] ?? 0) + 1;

  const questions = set.questions.length;
  const shares = Object.entries(types).map(([cls, count]) => `${count} ${cls}`);

  for (const line of skipped) note(line);
  if (questions < (options.count ?? 0)) note(`The repository gives only ${questions} sound questions.`);
  if (namingTheFile > 0) note(`The file that holds the answer is named in ${namingTheFile} of ${questions}.`);

  if (json) printJson({ file: out, questions, types, skipped, naming_the_file: namingTheFile });
  else print(`Wrote ${out}: ${shares.join(', ')}.`);
}

/** A flag for generating tasks, which conflicts with the flags for generating questions. */
function taskOption(flags: string, description: string): Option {
  return new Option(flags, description).conflicts(['out', 'path', 'count', 'force', 'tokenF1']);
}

export function define(command: Command): void {
  withJson(command)
    .option('--out <file>', 'the set to write, as .json or .yaml')
    .option('--path <dir>', 'ask only about this folder of the repository')
    .option('--count <n>', `the most questions (default: ${DEFAULT_COUNT})`, wholeNumber)
    .option('--token-f1', 'grade by token F1, as the KX experiment does, in place of exact keys')
    .option('--force', 'replace what exists')
    .addOption(
      taskOption(
        '--from-commit <rev...>',
        'make coding tasks of these commits, or ranges such as HEAD~20..HEAD',
      ),
    )
    .addOption(taskOption('--tier <tier>', 'the tier that the tasks go into (default: quick)').choices(tiers))
    .addOption(taskOption('--check <command>', "how to run a commit's tests, with {files} for their paths"))
    .addOption(taskOption('--check-report <file>', 'the JUnit file that this command writes'));
  withExample(
    command,
    'assay generate --out assay/questions/server.json --path src/server --count 40',
    'assay generate --from-commit HEAD~20..HEAD',
  );

  command.action(async ({ fromCommit, ...options }: Options & TaskFlags & { fromCommit?: string[] }) => {
    const project = await projectOf(command);
    if (!fromCommit) return generateQuestions(project, options);

    const { generateTasks } = await import('../generate-tasks.js');
    process.exitCode = await generateTasks(project, fromCommit, options);
  });
}
