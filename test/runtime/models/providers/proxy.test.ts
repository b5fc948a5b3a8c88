import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import * as tar from 'tar';
import { hashOfUploaded, uploadTrace } from '../../../../lib/results/records/upload.js';
import { connectOverHttp } from '../../../../lib/runtime/backends/transports.js';
import { installTemporal } from '../../../../worker/temporal-binary.js';
import { serveIndex } from '../../../support/attempt.js';
import { scratchFolder } from '../../../support/scratch.js';
import { listen } from '../../gateway/rig.js';

const archive = await buffer(
  tar.create({ cwd: scratchFolder({ temporal: 'the server' }), gzip: true }, ['temporal']),
);
const sha256 = (data: Buffer | string) => createHash('sha256').update(data).digest('hex');
const NAME = `temporal_cli_1.7.0_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;

/** Every name under `.test` is this server, but only for a client that asks the proxy. */
const target = await listen((request, response) => {
  const { host = '' } = request.headers;
  const published = `${sha256(host.startsWith('tampered') ? 'another' : archive)}  ${NAME}\n`;

  if (host.startsWith('mcp')) void serveIndex('idx', request, response);
  else if (request.url?.endsWith('checksums.txt')) response.end(published);
  else if (request.url?.endsWith(NAME))
    response.writeHead(302, { location: 'http://files.test/archive' }).end();
  else if (request.url?.includes('/api/datasets/')) response.end(JSON.stringify({ private: false }));
  else response.end(archive);
});

const tunnels: string[] = [];
const proxy = await listen();
proxy.server.on('connect', (request, client) => {
  tunnels.push(request.url ?? '');
  const server = connect(target.port, '127.0.0.1');
  void once(server, 'connect').then(() => {
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client
      .on('error', () => server.destroy())
      .pipe(server)
      .on('error', () => client.destroy())
      .pipe(client);
  });
});
Object.assign(process.env, { http_proxy: proxy.url, no_proxy: 'other.example' });

test("when conda fails, Temporal's release comes through the proxy, redirect and all", async () => {
  const prefix = join(scratchFolder(), 'temporal');
  await installTemporal(prefix, 'false', 'http://releases.test');

  expect(readFileSync(join(prefix, 'bin', 'temporal'), 'utf8')).toBe('the server');
  expect(tunnels).toEqual(expect.arrayContaining(['releases.test:80', 'files.test:80']));
});

test('a release that does not have its published checksum is not unpacked', async () => {
  const prefix = join(scratchFolder(), 'temporal');

  await expect(installTemporal(prefix, undefined, 'http://tampered.test')).rejects.toThrow(
    'published checksum',
  );
  expect(existsSync(prefix)).toBe(false);
});

test('a remote MCP server is reached through the proxy', async () => {
  const client = await connectOverHttp({ url: 'http://mcp.test/mcp' });

  expect((await client.listTools()).tools).toMatchObject([{ name: 'search' }]);
  await client.close();
});

test('so is the host of uploaded traces', async () => {
  const env = {
    ...process.env,
    HF_ENDPOINT: 'http://hub.test',
    HF_TOKEN: 'hf_made_up',
    BENCH_TRACE_REPO: 'a/b',
  };

  await expect(uploadTrace('unread', 'trace', env)).rejects.toThrow('is public');
  expect(await hashOfUploaded({ repo: 'a/b', revision: 'r', path: 'trace' }, env)).toBe(sha256(archive));
});
