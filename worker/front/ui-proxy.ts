/** Forwards a browser's requests to the server's UI, and refuses those that another site's page has caused. */
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { foreignRequest, SITE_GUARDS } from '../../lib/base/own-site.js';

/** The UI's own pages, which change nothing by being opened. */
const PAGE = /^\/($|namespaces\b)/;

function forward(incoming: IncomingMessage, response: ServerResponse, port: number): void {
  const { method, url: path, headers } = incoming;
  const outgoing = request({ host: '127.0.0.1', port, method, path, headers }, (reply) => {
    response.writeHead(reply.statusCode ?? 502, { ...reply.headers, ...SITE_GUARDS });
    pipeline(reply, response, () => undefined);
  });

  outgoing.on('error', () => response.destroy());
  response.on('close', () => outgoing.destroy());
  incoming.pipe(outgoing);
}

export function uiProxy(port: number): (client: Socket) => void {
  const proxy = createServer((incoming, response) => {
    const refusal = foreignRequest(incoming, 'Temporal UI', PAGE);
    if (refusal)
      response.writeHead(403, { 'content-type': 'text/plain', ...SITE_GUARDS }).end(`${refusal}\n`);
    else forward(incoming, response, port);
  });

  return (client) => proxy.emit('connection', client.setNoDelay());
}
