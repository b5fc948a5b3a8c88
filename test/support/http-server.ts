import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { atEnd } from './scratch.js';

export interface Received {
  method: string;
  /** As it was sent. */
  url: string;
  /** Decoded, with no query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** A server on loopback that keeps its requests, and stops after the file's last test. */
export async function startHttpServer(answer: (request: Received, response: ServerResponse) => unknown) {
  const requests: Received[] = [];
  const server = createServer((incoming, response) => {
    void buffer(incoming).then((body) => {
      const { method = '', url = '', headers } = incoming;
      const request = { method, url, path: decodeURIComponent(url.replace(/\?.*/, '')), headers, body };
      requests.push(request);
      answer(request, response);
    });
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}
