import type { Command } from 'commander';
import { projectOf, withExample } from '../arguments.js';
import type { RunFlags } from '../launch.js';
import { withRunFlags } from '../run-flags.js';

export function define(command: Command): void {
  withExample(
    withRunFlags(command),
    'assay run --against HEAD',
    'assay run --set work --arms native --against main --budget 50 --fail-on worse',
    'assay run --arms grep,bm25 --models claude-sonnet-4-6 --budget 5',
  );

  command.action(async (flags: RunFlags) => {
    const { launchRun } = await import('../launch.js');
    process.exitCode = await launchRun(await projectOf(command), flags);
  });
}
