/** Runs the example: whether an agent needs both text search and an index to answer questions about commander. */
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

const examples = dirname(fileURLToPath(import.meta.url));
const root = dirname(examples);
const subject = realpathSync(join(root, 'node_modules', 'commander'));
const repository = join(root, '.cache', 'example');

function git(...args) {
  const identity = [
    '-c',
    'user.name=Assay',
    '-c',
    'user.email=assay@example.invalid',
    '-c',
    'commit.gpgsign=false',
  ];
  execFileSync('git', [...identity, ...args], { cwd: repository });
}

mkdirSync(repository, { recursive: true });
cpSync(join(examples, 'questions.json'), join(repository, 'assay', 'questions', 'commander.json'));
cpSync(join(examples, 'config.json'), join(repository, 'assay', 'config.json'));

if (!existsSync(join(repository, '.git'))) {
  for (const name of ['index.js', 'lib', 'typings', 'package.json', 'Readme.md', 'LICENSE']) {
    cpSync(join(subject, name), join(repository, name), { recursive: true });
  }
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('commit', '--quiet', '--no-verify', '--message', 'The source of commander');
}

const flags = process.argv.slice(2);
const args = [join(root, 'dist', 'client', 'main.js'), '--repo', repository, 'run', ...flags];

// Ctrl-C reaches the run too, which needs a moment to stop.
process.on('SIGINT', () => undefined);
process.exitCode = spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1;

if (process.exitCode === 0 && !flags.includes('--models')) {
  console.error(`
The model "offline" is a keyword policy, not a language model: these scores only show how Assay works.
To run the example with a real model:

  ANTHROPIC_API_KEY=… npm start -- --models claude-sonnet-4-6 --budget 5

The example's repository is ${relative(process.cwd(), repository)}.`);
}
