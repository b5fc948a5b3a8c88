import type { Command } from 'commander';
import { InputError } from '../../lib/base/input-error.js';
import { runOf, withExample, withJson, withRun } from '../arguments.js';
import { openLink, withLink } from '../link.js';
import { isMatrixOpen } from '../stranded.js';
import { print, printJson } from '../terminal.js';

export function define(command: Command): void {
  withExample(withJson(withRun(command)), 'assay pause').action(async () => {
    const { project, run } = await runOf(command);

    await withLink(openLink(project), async (link) => {
      if (!(await isMatrixOpen(link, run.id)))
        throw new InputError(`Run ${run.id} is not running, so it cannot be paused.`);
      await link.client.workflow.getHandle(run.id).signal('pause');
    });

    if (command.opts<{ json?: boolean }>().json) printJson({ run: run.id, status: 'paused' });
    else print(`Run ${run.id} is paused. Cells in flight will finish; "assay resume ${run.id}" starts more.`);
  });
}
