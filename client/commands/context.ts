import type { Command } from 'commander';
import { showContext, type ContextOptions } from '../../lib/operations/context/context.js';
import { contextDocument } from '../../lib/operations/context/document.js';
import { layOut } from '../../lib/results/report/terminal-layout.js';
import { commaList, projectOf, withExample, withJson } from '../arguments.js';
import { terminalOptions } from '../report-output.js';
import { withSetupFlags } from '../run-flags.js';
import { note, print, printJson } from '../terminal.js';

export function define(command: Command): void {
  command
    .option('--agents <names>', 'agents (default: each that is installed)', commaList)
    .option('--arms <names>', 'arms (default: native)', commaList)
    .option('--models <name>', 'the model to price, and to have each agent write for', commaList)
    .option('--against <rev>', "show what the working tree's set-up changes from this revision's");
  withSetupFlags(command)
    .option('--install', "install the project's dependencies first, for hooks and servers that need them")
    .option('--yes', 'run hooks and servers even where there is no sandbox');
  withExample(withJson(command), 'assay context', 'assay context --agents claude --against HEAD');

  command.action(async ({ json, ...options }: ContextOptions & { json?: boolean }) => {
    const context = await showContext(await projectOf(command), options, note);

    if (json) printJson(context);
    else print(layOut(contextDocument(context), terminalOptions()));
  });
}
