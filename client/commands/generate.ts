import { Option, type Command } from 'commander';
import { InputError } from '../../lib/base/input-error.js';
import {
  DEFAULT_COUNT,
  generateSet,
  type GenerateOptions,
} from '../../lib/operations/generate-questions/generate.js';
import { tiers } from '../../lib/sources/tasks/tiers.js';
import type { Project } from '../../lib/storage/project/project.js';
import { commaList, dollars, projectOf, wholeNumber, withExample, withJson } from '../arguments.js';
import type { TaskFlags } from '../generate-tasks.js';
import { note, print, printJson } from '../terminal.js';

type Options = Partial<GenerateOptions> & { json?: boolean };

async function generateQuestions(project: Project, { out, json, ...options }: Options): Promise<void> {
  if (out === undefined) {
    throw new InputError(
      'Give "--tasks 100" for coding tasks, or "--out assay/questions/generated.json" for questions.',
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

const QUESTION_FLAGS = ['out', 'path', 'count', 'tokenF1'];

/** A flag for generating tasks, which conflicts with the flags for generating questions. */
function taskOption(flags: string, description: string): Option {
  return new Option(flags, description).conflicts([...QUESTION_FLAGS, 'force']);
}

const setOption = (flags: string, description: string) =>
  taskOption(flags, description).conflicts('fromCommit');

export function define(command: Command): void {
  withJson(command)
    .option('--out <file>', 'the set to write, as .json or .yaml')
    .option('--path <dir>', 'ask only about this folder of the repository')
    .option('--count <n>', `the most questions (default: ${DEFAULT_COUNT})`, wholeNumber)
    .option('--token-f1', 'grade by token F1, as the KX experiment does, in place of exact keys')
    .option('--force', 'replace what exists')
    .addOption(
      taskOption('--tasks <n>', 'make proven coding tasks, until the set has this many')
        .argParser(wholeNumber)
        .conflicts(['fromCommit', 'tier']),
    )
    .addOption(
      setOption('--from <origins>', 'history, mutation, or both (default: both, history first)').argParser(
        commaList,
      ),
    )
    .addOption(setOption('--set <name>', 'the folder of assay/tasks that they go into (default: work)'))
    .addOption(setOption('--retry', 'try again what was dropped before'))
    .addOption(setOption('--strict', 'exit 1 unless the set reaches that many tasks'))
    .addOption(
      setOption('--concurrency <n>', 'the most tasks made at a time (default: one for each core)').argParser(
        wholeNumber,
      ),
    )
    .addOption(
      new Option(
        '--behaviours',
        "draft behaviours from the set-up's rules, and triggers for its skills",
      ).conflicts([...QUESTION_FLAGS, 'tasks', 'fromCommit', 'from', 'set', 'tier', 'check']),
    )
    .addOption(
      new Option(
        '--model <name>',
        'the model that drafts those, or writes the prompts of tasks from history',
      ).conflicts(QUESTION_FLAGS),
    )
    .addOption(
      new Option('--budget <usd>', 'the most that it may spend').argParser(dollars).conflicts(QUESTION_FLAGS),
    )
    .addOption(
      taskOption(
        '--from-commit <rev...>',
        'make coding tasks of these commits, or ranges such as HEAD~20..HEAD',
      ),
    )
    .addOption(taskOption('--tier <tier>', 'the tier that the tasks go into (default: quick)').choices(tiers))
    .addOption(taskOption('--check <command>', "how to run a commit's tests, with {files} for their paths"))
    .addOption(
      taskOption('--check-report <file>', 'the report, such as JUnit XML, that this command writes'),
    );
  withExample(
    command,
    'assay generate --out assay/questions/server.json --path src/server --count 40',
    'assay generate --tasks 100',
    'assay generate --from-commit HEAD~20..HEAD',
    'assay generate --behaviours --model claude-haiku-4-5 --budget 1',
  );

  command.action(async (options: Options & TaskFlags & { behaviours?: boolean }) => {
    const project = await projectOf(command);
    if (options.behaviours) {
      process.exitCode = await (await import('../generate-behaviours.js')).draftBehaviours(project, options);
      return;
    }
    if (!options.fromCommit && options.tasks === undefined) return generateQuestions(project, options);

    const { generateTasks } = await import('../generate-tasks.js');
    process.exitCode = await generateTasks(project, options);
  });
}
