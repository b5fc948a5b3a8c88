import { randomBytes } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { listenForOwner } from '../../base/owner-only.js';
import type { SpendingAccount } from '../../domain/spending-account.js';
import type { Gateway, GatewayOptions } from './contract.js';
import { Forwarder } from './forwarder.js';
import { tunnel } from './host-proxy.js';
import { serve } from './router.js';

/** The attempt's own timeout is the only one: an agent may be quiet for as long as its tools take. */
const NO_TIMEOUTS = { requestTimeout: 0, headersTimeout: 0, keepAliveTimeout: 0 };

/** For a gateway whose calls cost nothing and are not recorded. */
export const FREE_ACCOUNT: SpendingAccount = {
  reserve: () => Promise.resolve({ settle: () => Promise.resolve() }),
};

/** Opens the proxy that one attempt's model calls go through. */
export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  const token = `assay-${randomBytes(16).toString('hex')}`;
  const forwarder = new Forwarder(options);
  const sockets = new Set<Socket>();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  const server = createServer(NO_TIMEOUTS, (request, response) => {
    const left = new AbortController();
    response.on('close', () => {
      if (!response.writableFinished) left.abort();
    });
    void serve(
      { token, options, forwarder },
      { request, response, gone: AbortSignal.any([left.signal, closing.signal]) },
    );
  });

  server.on('connection', (socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
  });
  server.on('connect', (request, client, head) => {
    client.on('error', () => client.destroy()).unshift(head);
    void tunnel(request.url ?? '', client, options, closing.signal);
  });

  // Another account could read the token in an agent's arguments, and the proxy to `allowHosts` asks for none.
  const listener = options.socketPath
    ? server.listen({ path: options.socketPath })
    : await listenForOwner((socket) => server.emit('connection', socket));
  if (options.socketPath) await once(listener, 'listening');

  return {
    token,
    port: options.socketPath ? null : (listener.address() as AddressInfo).port,
    baseUrl: (port) => `http://127.0.0.1:${port}/${token}`,
    calls: forwarder.calls,
    faulted: forwarder.faulted.signal,
    fault: () => forwarder.fault,
    async close() {
      listener.close();
      closing.abort();
      for (const socket of sockets) socket.destroy();
      await forwarder.idle();
    },
  };
}
