import type { Command } from 'commander';
import { runOf, withExample, withJson, withRun } from '../arguments.js';
import { Follower } from '../follow.js';
import { openLink, withLink } from '../link.js';
import { print, printJson } from '../terminal.js';

export function define(command: Command): void {
  withExample(withJson(withRun(command)), 'assay cancel nightly').action(async () => {
    const { project, run } = await runOf(command);

    const wasOpen = await withLink(openLink(project), (link) =>
      new Follower(project, link, run.id, () => undefined).stop(),
    );

    if (command.opts<{ json?: boolean }>().json)
      printJson({ run: run.id, status: (await run.state()).status });
    else
      print(
        wasOpen
          ? `Run ${run.id} is stopped. "assay resume ${run.id}" goes on from here.`
          : `Run ${run.id} is not running.`,
      );
  });
}
