import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { Command } from 'commander';
import { COMMANDS } from '../../client/command-table.js';
import { packagePath } from '../../lib/base/package-paths.js';
import { Cli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

const reference = readFileSync(packagePath('docs', 'commands.md'), 'utf8');

it.each(COMMANDS)(
  'gives $name an example in its help, and each of its flags a place in the reference',
  async ({ name, load }) => {
    let help = '';
    const command = new Command(name).configureOutput({ writeOut: (text) => (help += text) });
    (await load()).define(command);
    command.outputHelp();

    expect(help).toMatch(new RegExp(`Example:\\n .*assay ${name}`));
    expect(reference).toContain(`\`${name}`);
    expect(
      command.options.filter(({ long = '' }) => !reference.includes(long)).map(({ long }) => long),
    ).toEqual([]);
  },
);

it('groups the commands in its help', async () => {
  const { stdout } = await new Cli(scratchFolder(), scratchFolder()).ok('--help');
  expect(stdout).toMatch(/Set up:[^]*Measure:[^]*Control:[^]*Read:[^]*Serve:/);
});

it.each([
  [['run', '--reps', '0'], /--reps.*whole number/],
  [['run', '--budget', 'ten'], /--budget.*dollars/],
  [['run', '--budgte', '1'], /Did you mean --budget/],
  [['run', '--run-id', '../up'], /run id "\.\.\/up" cannot name a folder/],
  [['run', '--concurrency', '9999'], /concurrency.*256/],
  [['status'], /no runs here yet/],
  [['gc', '--runs-older-than', '30d'], /--runs-older-than.*number of days/],
  [['status', '--repo', 'nowhere'], /no folder nowhere/],
])('refuses %j with the fix and no stack trace', async (args, message) => {
  const { exitCode, stdout, stderr } = await new Cli(scratchFolder(), scratchFolder()).assay(...args);

  expect([exitCode, stdout, stderr]).toEqual([1, '', expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});
