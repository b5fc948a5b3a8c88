/** Leads a browser to the server's UI, but for requests that another site's page has caused. */
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';

/** Any other name may be a site's own, pointed at loopback. The port is free, since a tunnel may change it. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
/** The UI's own pages, which change nothing by being opened. */
const PAGE = /^\/($|namespaces\b)/;

const GUARDS = {
  'x-frame-options': 'SAMEORIGIN',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};

function isFollowedLink({ method, url = '', headers }: IncomingMessage): boolean {
  return method === 'GET' && headers['sec-fetch-dest'] === 'document' && PAGE.test(url);
}

function refusalOf(incoming: IncomingMessage): string | undefined {
  const { host = '', origin, 'sec-fetch-site': site = 'none' } = incoming.headers;
  if (!LOOPBACK_HOST.test(host)) return 'Open the Temporal UI at 127.0.0.1 or localhost.';

  // Another port of this machine is "same-site", and may be another account's.
  const isOwnSite = site === 'same-origin' || site === 'none' || isFollowedLink(incoming);
  const isOwnOrigin = origin === undefined || origin === `http://${host}`;
  return isOwnSite && isOwnOrigin ? undefined : 'The Temporal UI takes no requests from other sites.';
}

function forward(incoming: IncomingMessage, response: ServerResponse, port: number): void {
  const { method, url: path, headers } = incoming;
  const outgoing = request({ host: '127.0.0.1', port, method, path, headers }, (reply) => {
    response.writeHead(reply.statusCode ?? 502, { ...reply.headers, ...GUARDS });
    pipeline(reply, response, () => undefined);
  });

  outgoing.on('error', () => response.destroy());
  response.on('close', () => outgoing.destroy());
  incoming.pipe(outgoing);
}

export function uiProxy(port: number): (client: Socket) => void {
  const proxy = createServer((incoming, response) => {
    const refusal = refusalOf(incoming);
    if (refusal) response.writeHead(403, { 'content-type': 'text/plain', ...GUARDS }).end(`${refusal}\n`);
    else forward(incoming, response, port);
  });

  return (client) => proxy.emit('connection', client.setNoDelay());
}
