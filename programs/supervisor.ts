/** Runs a command where there is no PID namespace, and kills all its descendants when it exits or Assay dies. */
import { spawn } from 'node:child_process';
import { processesWith, SANDBOX_MARK, shellExitCode, signalProcess } from '../lib/base/processes.js';

const [mark = '', parent = '', command = '', ...args] = process.argv.slice(2);
const env = { ...process.env, [SANDBOX_MARK]: mark };
const child = spawn(command, args, { stdio: 'inherit', detached: true, env });

function finish(exitCode: number): never {
  if (child.pid !== undefined) signalProcess(-child.pid, 'SIGKILL');

  const deadline = Date.now() + 5000;
  while (Date.now() < deadline) {
    const left = processesWith(`${SANDBOX_MARK}=${mark}`);
    if (left.length === 0) break;
    for (const pid of left) signalProcess(pid, 'SIGKILL');
  }
  process.exit(exitCode);
}

child.on('error', (error) => {
  console.error(error.message);
  finish(127);
});
child.on('exit', (exitCode, signal) => finish(shellExitCode(exitCode, signal)));
process.on('SIGTERM', () => finish(143));

setInterval(() => {
  if (process.ppid !== Number(parent)) finish(143);
}, 200);
