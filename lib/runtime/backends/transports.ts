import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { proxiedFetch } from '../../base/network.js';
import { assayVersion, programPath } from '../../base/package-paths.js';
import type { HostSandbox, SandboxCommand } from '../../domain/sandbox.js';

const START_TIMEOUT_MS = 120_000;
const LARGEST_MESSAGE_BYTES = 64 * 1024 * 1024;

export type OnOutput = (chunk: Buffer) => void;

const newClient = () => new Client({ name: 'assay', version: assayVersion() });

export async function connectOverStdio(
  sandbox: HostSandbox,
  command: SandboxCommand,
  onOutput: OnOutput,
): Promise<Client> {
  const launch = sandbox.launch(command);
  const transport = new StdioClientTransport({
    ...launch,
    stderr: 'pipe',
    maxBufferSize: LARGEST_MESSAGE_BYTES,
  });
  transport.stderr?.on('data', onOutput);

  const client = newClient();
  await client.connect(transport, { timeout: START_TIMEOUT_MS });
  return client;
}

/** Connects to an HTTP server, and keeps trying for as long as `isStarting`. */
export async function connectOverHttp(
  url: string,
  headers: Record<string, string> | undefined,
  isStarting: () => boolean,
) {
  const deadline = Date.now() + START_TIMEOUT_MS;
  const options = { requestInit: { headers }, fetch: proxiedFetch() };

  for (;;) {
    try {
      const client = newClient();
      await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
      return client;
    } catch (error) {
      if (!isStarting() || Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

export interface StartedServer {
  isRunning: () => boolean;
  stop: () => Promise<void>;
}

/** Runs a backend's `start` in a sandbox, and later its `stop`. */
export function startServer(
  sandbox: HostSandbox,
  start: SandboxCommand,
  stop: string[],
  onOutput: OnOutput,
): StartedServer {
  const argv = [process.execPath, programPath('server-keeper'), JSON.stringify({ start: start.argv, stop })];
  const { command, args, env, cwd } = sandbox.launch({ ...start, argv });

  const keeper = spawn(command, args, { env, cwd, stdio: ['pipe', 'ignore', 'pipe'], detached: true });
  const ended = new Promise((resolve) => keeper.on('exit', resolve).on('error', resolve));
  keeper.stderr.on('data', onOutput);
  keeper.stdin.on('error', () => undefined);

  return {
    isRunning: () => keeper.exitCode === null && keeper.signalCode === null,
    async stop() {
      keeper.stdin.end();
      await ended;
    },
  };
}
