#!/usr/bin/env node
import { Command } from 'commander';
import { codeOf, messageOf } from '../lib/base/input-error.js';
import { assayVersion } from '../lib/base/package-paths.js';
import { COMMANDS } from './command-table.js';
import { EXIT, note } from './terminal.js';

/** Errors whose message is all that a user needs. */
const EXPECTED_ERRORS = ['InputError', 'StoreError'];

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
  const isUnexpected = error instanceof Error && !EXPECTED_ERRORS.includes(error.name);
  note(isUnexpected && process.env.ASSAY_DEBUG ? String(error.stack) : messageOf(error));
  process.exitCode = EXIT.refused;
});
