import { InvalidArgumentError, type Command } from 'commander';
import { CAP_RANGE, isCap } from '../lib/domain/money.js';
import { CONCURRENCY_RANGE, concurrencySchema } from '../lib/domain/run-options.js';
import { openProject, type Project, type ProjectOptions } from '../lib/storage/project/project.js';
import type { RunStore } from '../lib/storage/runs/run-store.js';
import { findRun } from '../lib/storage/runs/runs.js';

export function commaList(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.includes('')) throw new InvalidArgumentError('Give names with commas between them.');
  return [...new Set(names)];
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

export function cellsAtATime(text: string): number {
  const count = wholeNumber(text);
  if (!concurrencySchema.safeParse(count).success) throw new InvalidArgumentError(CONCURRENCY_RANGE);
  return count;
}

/** A parser of a number that is not negative. `advice` is the error for anything else. */
export function decimal(advice: string): (text: string) => number {
  return (text) => {
    if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError(advice);
    return Number(text);
  };
}

export function dollars(text: string): number {
  const usd = decimal('Give dollars, such as 5 or 0.25.')(text.replace(/^\$/, ''));
  if (!isCap(usd)) throw new InvalidArgumentError(CAP_RANGE);
  return usd;
}

export function withExample(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExample:\n${examples.map((line) => `  ${line}`).join('\n')}`);
}

export function withJson(command: Command): Command {
  return command.option('--json', 'print the result as JSON');
}

/** Lets a command take its run by position or with `--run`. */
export function withRun(command: Command): Command {
  return command
    .argument('[run]', 'a run id or a unique prefix (default: the latest run)')
    .option('--run <run>', 'the same, as a flag');
}

export function projectOf(command: Command): Promise<Project> {
  return openProject(command.optsWithGlobals<ProjectOptions>());
}

/** The project and run of a command that was set up by `withRun`. */
export async function runOf(command: Command): Promise<{ project: Project; run: RunStore }> {
  const project = await projectOf(command);
  return { project, run: await findRun(project, command.opts<{ run?: string }>().run ?? command.args[0]) };
}
