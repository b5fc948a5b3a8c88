/** Installs the tested version of each agent CLI, and CodeGraph, into .cache/agents. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFINITIONS } from '../../lib/runtime/agents/kinds/table.js';

const FOLDER = join('.cache', 'agents');
const STAMP = join(FOLDER, 'installed.json');

const clis = [...DEFINITIONS.values()].flatMap(({ cli }) => cli ?? []);
const dependencies = {
  ...Object.fromEntries(clis.map((cli) => [cli.package, cli.testedVersion])),
  '@colbymchenry/codegraph': '1.6.1',
};
const manifest = JSON.stringify({ private: true, dependencies }, null, 2);

const npm = (cwd: string, ...args: string[]) => execFileSync('npm', args, { cwd, stdio: 'inherit' });

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== manifest) {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, 'package.json'), manifest);
  npm(FOLDER, 'install', '--ignore-scripts', '--no-audit', '--no-fund');

  // Some CLIs put their binary in place after the install. No script of their dependencies needs to run.
  for (const cli of clis)
    npm(join(FOLDER, 'node_modules', cli.package), 'run', '--if-present', 'postinstall');
  writeFileSync(STAMP, manifest);
}
