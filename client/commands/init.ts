import type { Command } from 'commander';
import { displayPath } from '../../lib/base/text-file.js';
import { initProject, type Initialised } from '../../lib/operations/init/init.js';
import { printable } from '../../lib/results/report/printable.js';
import { projectOf, withExample, withJson } from '../arguments.js';
import { EXIT, print, printJson } from '../terminal.js';

function describeNext({ next }: Initialised): string[] {
  if (next.length === 0) return ['There is nothing to run yet.'];

  const width = Math.max(...next.map(({ command }) => command.length));
  return ['Next:', ...next.map(({ command, purpose }) => `  ${command.padEnd(width)}  # ${purpose}`)];
}

function render(result: Initialised): string {
  const { written, kept, notes } = result;
  return [
    ...written.map((file) => `Wrote ${displayPath(file)}`),
    ...kept.map((file) => `Kept  ${displayPath(file)}`),
    ...(notes.length > 0 ? ['', ...notes] : []),
    '',
    ...describeNext(result),
  ].join('\n');
}

export function define(command: Command): void {
  command.option('--skill', 'also add a skill with which your own agent can drive Assay');
  withExample(withJson(command), 'assay init', 'assay init --skill');

  command.action(async ({ json, skill }: { json?: boolean; skill?: boolean }) => {
    const result = await initProject(await projectOf(command), process.env, { skill });

    if (json) printJson(result);
    else print(printable(render(result)));
    if (!result.ready) process.exitCode = EXIT.refused;
  });
}
