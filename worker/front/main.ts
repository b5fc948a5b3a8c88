/**
 * The front of the embedded server. It runs with the server in a network namespace, and is handed two sockets that
 * listen on the host's loopback. They are the only way in.
 */
import { readFileSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { keyFile } from '../server-certificate.js';
import { isFromOwner } from './admission.js';
import { grpcRelay } from './grpc-relay.js';
import type { FrontSettings, ListenerName } from './settings.js';
import { startTemporal } from './temporal-server.js';
import { uiProxy } from './ui-proxy.js';

const [stateDir = '', given = ''] = process.argv.slice(2);
const settings = JSON.parse(given) as FrontSettings;

/** Starts the server. Once it is ready, gives what serves a connection to each listener. */
async function start(): Promise<Record<ListenerName, (client: Socket) => void>> {
  const { child, port, uiPort, ready } = await startTemporal(stateDir, settings);

  // Neither outlives the other. On SIGTERM the server closes its database first.
  child.on('exit', () => process.exit(0));
  process.on('exit', () => child.kill('SIGKILL'));
  process.on('SIGTERM', () => child.kill('SIGTERM'));

  const handlers = { grpc: grpcRelay(port, readFileSync(keyFile(stateDir))), ui: uiProxy(uiPort) };
  await ready;
  return handlers;
}

const starting = start();

async function accept(client: Socket, name: ListenerName): Promise<void> {
  const { owner } = settings;
  client.on('error', () => undefined);

  const isAdmitted = !owner || (await isFromOwner(client, owner.uid, owner.tables).catch(() => false));
  const handlers = await starting;
  if (isAdmitted && !client.destroyed) handlers[name](client);
  else client.destroy();
}

process.on('message', (name: ListenerName, listener) => {
  (listener as Server).on('connection', (client) => void accept(client, name)).on('error', console.error);
});

// A command that ends before the server is ready has not recorded it, so nothing else would end it.
const abandon = () => process.exit(1);
process.on('disconnect', abandon);
if (!process.connected) abandon();

await starting;
process.off('disconnect', abandon).send?.('ready');
