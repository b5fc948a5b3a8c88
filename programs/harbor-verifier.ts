/**
 * The verifier of a task that Assay exported for Harbor. It grades the working folder as Assay would, with the check
 * in `check.json` beside it, and writes the reward.
 */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { CommandResult, SandboxAccess, SandboxCommand } from '../lib/domain/sandbox.js';
import { runLaunch } from '../lib/runtime/sandbox/launch.js';
import { changesIn } from '../lib/runtime/sandbox/patch-changes.js';
import { PATCH_FILE, TAKE_PATCH, UNDO_WORK } from '../lib/runtime/sandbox/work/own-git.js';
import { checkIn } from '../lib/sources/tasks/check/check-in.js';
import type { Check } from '../lib/sources/tasks/key.js';

const here = dirname(fileURLToPath(import.meta.url));
const { check, seconds } = JSON.parse(readFileSync(join(here, 'check.json'), 'utf8')) as {
  check: Check;
  seconds: number;
};
const home = mkdtempSync(join(tmpdir(), 'verifier-'));
const folders = { workspace: process.cwd(), home, tmp: tmpdir(), store: home };

function run(command: SandboxCommand): Promise<CommandResult> {
  const [program = '', ...args] = command.argv;
  const env = { ...(process.env as Record<string, string>), HOME: home, ...command.env };
  return runLaunch({ command: program, args, env, cwd: folders.workspace }, command, {
    endWith: 'SIGKILL',
    scratch: home,
  });
}

const container: SandboxAccess = {
  inside: folders,
  outside: folders,
  run,
  readFile: (path) => readFile(path).catch(() => null),
};

// The work is taken out and put back, so that its changes to tests and their settings are left out.
const taken = spawnSync('sh', ['-c', `${TAKE_PATCH} && ${UNDO_WORK}`], { stdio: 'inherit' });
if (taken.status !== 0) throw new Error("The agent's changes could not be read as a patch.");

const workspace = { tree: () => Promise.resolve(join(here, 'checks')) };
const { ending, summary, output } = await checkIn(container, check, changesIn(readFileSync(PATCH_FILE)), {
  workspace,
  seconds,
});

console.log(`${output}\n\n[the check ${summary}]`);
writeFileSync('/logs/verifier/reward.txt', ending === 'passed' ? '1\n' : '0\n');
process.exit(0);
