/**
 * The front of the embedded server. It runs with the server in a network namespace, and is handed two sockets that
 * listen on the host's loopback. They are the only way in.
 */
import { readFileSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { admit } from '../../lib/base/owner-only.js';
import { keyFile } from '../server-certificate.js';
import { grpcRelay } from './grpc-relay.js';
import type { FrontSettings, ListenerName } from './settings.js';
import { startTemporal } from './temporal-server.js';
import { uiProxy } from './ui-proxy.js';

const [stateDir = '', given = ''] = process.argv.slice(2);
const settings = JSON.parse(given) as FrontSettings;

const { child, port, uiPort, ready } = await startTemporal(stateDir, settings);

// Neither outlives the other. On SIGTERM the server closes its database first.
child.on('exit', () => process.exit(0));
process.on('exit', () => child.kill('SIGKILL'));
process.on('SIGTERM', () => child.kill('SIGTERM'));

const serve = { grpc: grpcRelay(port, readFileSync(keyFile(stateDir))), ui: uiProxy(uiPort) };
const awaited = new Set(Object.keys(serve));

async function accept(client: Socket, name: ListenerName): Promise<void> {
  if (await admit(client, settings.owner)) serve[name](client);
}

process.on('message', (name: ListenerName, listener) => {
  (listener as Server).on('connection', (client) => void accept(client, name)).on('error', console.error);
  awaited.delete(name);
  if (awaited.size === 0) process.send?.('serving');
});

/** A command that ends before it has sent the listeners has not recorded the server, so nothing else would end it. */
function exitIfAbandoned(): void {
  if (!process.connected && awaited.size > 0) process.exit(1);
}
process.on('disconnect', exitIfAbandoned);
exitIfAbandoned();

await ready;
process.send?.('ready');
