import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts the app as a user would, and ends it after the test. */
export async function startShed(t, file = join(mkdtempSync(join(tmpdir(), 'shed-')), 'shed.json')) {
  const port = await freePort();
  const env = { ...process.env, PORT: String(port), DATA_FILE: file };
  const server = spawn(process.execPath, ['server.js'], { env, stdio: 'ignore' });
  const ended = once(server, 'exit');
  t.after(() => server.kill('SIGKILL'));

  const send = (path, options) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      ...options,
      redirect: 'manual',
      signal: AbortSignal.timeout(10_000),
    });
  while (!(await send('/').catch(() => null))) {
    if (server.exitCode !== null) throw new Error(`server.js ended with exit code ${server.exitCode}`);
    await sleep(25);
  }

  const post = (path, fields) => send(path, { method: 'POST', body: new URLSearchParams(fields) });
  const tools = async () => (await send('/api/tools')).json();
  return {
    send,
    post,
    tools,
    page: async (path = '/') => (await send(path)).text(),

    async add(name) {
      await post('/tools', { name });
      return (await tools()).at(-1).id;
    },

    async restart() {
      server.kill('SIGKILL');
      await ended;
      return startShed(t, file);
    },
  };
}
