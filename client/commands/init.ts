import type { Command } from 'commander';
import { initProject } from '../../lib/init/init.js';
import { printable } from '../../lib/report/printable.js';
import { displayPath } from '../../lib/spec/text-file.js';
import { projectOf, withExample, withJson } from '../arguments.js';
import { EXIT, print, printJson } from '../terminal.js';

export function define(command: Command): void {
  withExample(withJson(command), 'assay init && assay run');

  command.action(async () => {
    const result = await initProject(await projectOf(command), process.env);
    if (!result.ready) process.exitCode = EXIT.refused;
    if (command.opts<{ json?: boolean }>().json) return printJson(result);

    const lines = [
      ...result.written.map((file) => `Wrote ${displayPath(file)}`),
      ...result.kept.map((file) => `Kept  ${displayPath(file)}`),
      ...(result.notes.length > 0 ? ['', ...result.notes] : []),
      '',
      result.ready
        ? 'Next: assay run'
        : 'There is no set to run yet. Mend that, then run "assay init" again.',
    ];
    print(printable(lines.join('\n')));
  });
}
