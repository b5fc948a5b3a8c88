/** Runs a backend's `start`, and its `stop` when standard input closes, so that both see the same processes. */
import { spawn, spawnSync } from 'node:child_process';

const { start, stop } = JSON.parse(process.argv[2] ?? '') as { start: string[]; stop: string[] };
const STOP_TIMEOUT_MS = 60_000;

function finish(exitCode: number): never {
  const [command, ...args] = stop;
  if (command) spawnSync(command, args, { stdio: ['ignore', 2, 2], timeout: STOP_TIMEOUT_MS });
  process.exit(exitCode);
}

const server = spawn(start[0] ?? '', start.slice(1), { stdio: ['ignore', 2, 2] });

server.on('error', (error) => {
  console.error(error.message);
  finish(127);
});

// A `start` that exits 0 has left its server running in the background.
server.on('exit', (exitCode) => {
  if (exitCode !== 0) finish(exitCode ?? 1);
});

process.stdin.on('end', () => finish(0)).resume();
