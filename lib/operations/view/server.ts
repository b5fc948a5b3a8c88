import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, InputError, messageOf } from '../../base/input-error.js';
import { foreignRequest, SITE_GUARDS } from '../../base/own-site.js';
import { listenForOwner } from '../../base/owner-only.js';
import { renderShell } from '../../results/report/page/shell.js';
import { NotFound, type ViewerApi } from './api.js';

const HOME = /^\/(\?.*)?$/;
const DATA = '/api/';
const HEADERS = {
  ...SITE_GUARDS,
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

interface Reply {
  status: number;
  type: 'text/html' | 'text/plain' | 'application/json';
  body: string;
}

const refusal = (status: number, text: string): Reply => ({ status, type: 'text/plain', body: `${text}\n` });

async function replyTo(request: IncomingMessage, api: ViewerApi, shell: string): Promise<Reply> {
  const { method, url = '' } = request;
  const foreign = foreignRequest(request, 'viewer', HOME);
  if (foreign) return refusal(403, foreign);
  if (method !== 'GET' && method !== 'HEAD') return refusal(405, 'The viewer changes nothing.');
  if (HOME.test(url)) return { status: 200, type: 'text/html', body: shell };
  if (!url.startsWith(DATA)) return refusal(404, 'There is no such page.');

  try {
    return {
      status: 200,
      type: 'application/json',
      body: await api.read(url.slice(DATA.length).split('/').map(decodeURIComponent)),
    };
  } catch (error) {
    if (error instanceof NotFound || error instanceof URIError) return refusal(404, error.message);
    return refusal(error instanceof InputError ? 422 : 500, messageOf(error));
  }
}

/** Serves the viewer on loopback, to this account alone, and gives its port. If `port` is taken, it takes any other unless `isFixed`. */
export async function startViewer(api: ViewerApi, port: number, isFixed: boolean): Promise<number> {
  const shell = renderShell({ title: 'Assay' });
  const server = createServer((request: IncomingMessage, response: ServerResponse) => {
    void replyTo(request, api, shell).then(({ status, type, body }) =>
      response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body),
    );
  });
  const listen = (at: number) => listenForOwner((socket) => server.emit('connection', socket), at);

  const listener = await listen(port).catch((error: unknown) => {
    if (!isFixed) return listen(0);
    const problem = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${messageOf(error)})`;
    throw new InputError(`Port ${port} ${problem}. Give another with --port, or leave that out.`);
  });
  return (listener.address() as AddressInfo).port;
}
