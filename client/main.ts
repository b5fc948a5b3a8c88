#!/usr/bin/env node
import { Command } from 'commander';
import { explainFullDisk } from '../lib/base/full-disk.js';
import { codeOf, messageOf } from '../lib/base/input-error.js';
import { assayVersion } from '../lib/base/package-paths.js';
import { COMMANDS } from './command-table.js';
import { EXIT, note } from './terminal.js';

/** Errors whose message is all that a user needs. */
const EXPECTED_ERRORS = ['InputError', 'StoreError'];

function describeFailure(error: unknown): string {
  if (!(error instanceof Error) || EXPECTED_ERRORS.includes(error.name)) return messageOf(error);
  if (process.env.ASSAY_DEBUG) return String(error.stack);
  return explainFullDisk(error.message) ?? error.message;
}

async function main(): Promise<void> {
  const program = new Command('assay')
    .description("Measures whether a change to your coding agent's set-up helped, and at what cost.")
    .version(assayVersion())
    .option('--repo <dir>', 'the repository to work in (default: the one that holds this folder)')
    .option('--config <file>', 'another configuration file')
    .configureHelp({ showGlobalOptions: true })
    .helpCommand(false);

  for (const { name, group, summary, load } of COMMANDS) {
    const command = program.command(name).helpGroup(`${group}:`).description(summary);
    // Only a command that is named is loaded, which keeps the others' dependencies out of its start-up.
    if (process.argv.includes(name)) (await load()).define(command);
  }

  await program.parseAsync();
}

// Ignore a closed output, as when it is piped to `head` or the terminal has closed.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EIO') throw error;
  });
}

main().catch((error: unknown) => {
  note(describeFailure(error));
  process.exitCode = EXIT.refused;
});
