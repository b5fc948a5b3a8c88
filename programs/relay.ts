/** Runs a command in a namespace with no network, and forwards one loopback port to the gateway's socket. */
import { spawn } from 'node:child_process';
import { connect, createServer } from 'node:net';
import { shellExitCode } from '../lib/base/processes.js';
import { RELAY_PORT } from '../lib/domain/sandbox.js';

const [socketPath = '', command = '', ...args] = process.argv.slice(2);

const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
  const gateway = connect({ path: socketPath, allowHalfOpen: true });
  client.on('error', () => gateway.destroy());
  gateway.on('error', () => client.destroy());
  client.pipe(gateway).pipe(client);
});

server.listen(RELAY_PORT, '127.0.0.1', () => {
  // Node makes its output non-blocking at the first use of these streams, as in `pipe`, which would fail the command's
  // large writes. Naming them here uses them first, and starting the command then makes them blocking again.
  const child = spawn(command, args, { stdio: ['inherit', process.stdout, process.stderr] });
  child.on('exit', (exitCode, signal) => process.exit(shellExitCode(exitCode, signal)));
  child.on('error', (error) => {
    console.error(error.message);
    process.exit(127);
  });
});
