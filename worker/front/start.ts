import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { ownerCheckFor } from '../../lib/base/owner-only.js';
import { packagePath } from '../../lib/base/package-paths.js';
import { openSocketTables } from '../../lib/base/socket-owner.js';
import { spawnDetached } from '../detach.js';
import type { FrontSettings, ListenerName } from './settings.js';

const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 60_000;
/** The front's descriptors 0 to 2 are the standard ones, and 3 is its channel to this process. */
const FIRST_TABLE = 4;

export interface FrontRequest {
  /** What to put before the front's command. */
  launcher: string[];
  stateDir: string;
  settings: Omit<FrontSettings, 'owner'>;
  env: NodeJS.ProcessEnv;
  /** The ports to take if they are free. */
  ports: Record<ListenerName, number>;
}

export interface Front {
  pid: number;
  address: string;
  ui: string;
  /** It admits only this account. */
  checksOwner: boolean;
}

async function listen(port: number): Promise<Server> {
  const listener = createServer((early) => early.destroy());
  await once(listener.listen(port, HOST), 'listening');
  return listener;
}

const listenPreferring = (port: number) => listen(port).catch(() => listen(0));
const endpointOf = (listener: Server) => listener.address() as AddressInfo;

/** Whether the front sends its next message, rather than ending or taking too long. */
function answers(front: ChildProcess): Promise<boolean> {
  let timer: NodeJS.Timeout;

  return new Promise<boolean>((resolve) => {
    timer = setTimeout(() => resolve(false), START_TIMEOUT_MS);
    front.once('message', () => resolve(true));
    front.once('disconnect', () => resolve(false)).once('error', () => resolve(false));
  }).finally(() => clearTimeout(timer));
}

/**
 * Sends the listeners once the front is ready, and tells whether it serves them. Node accepts on a listener from the
 * moment that it arrives, so a front that was still loading would leave a returning worker unanswered for ever.
 */
async function handOver(front: ChildProcess, listeners: Record<ListenerName, Server>): Promise<boolean> {
  if (!(await answers(front))) return false;

  for (const [name, listener] of Object.entries(listeners)) front.send(name, listener);
  return answers(front);
}

/** Takes two ports on the host's loopback, and starts a front that serves them. Null if its server did not start. */
export async function startFront(request: FrontRequest): Promise<Front | null> {
  const { launcher, stateDir, settings, env, ports } = request;
  const listeners = { grpc: await listenPreferring(ports.grpc), ui: await listenPreferring(ports.ui) };
  const address = `${HOST}:${endpointOf(listeners.grpc).port}`;
  const ui = `http://${HOST}:${endpointOf(listeners.ui).port}`;
  const tables = openSocketTables();

  try {
    const check = await ownerCheckFor(listeners.grpc, tables);
    const owner = check && { uid: check.uid, tables: tables.map((_, index) => FIRST_TABLE + index) };

    const program = packagePath('dist', 'worker', 'front', 'main.js');
    const command = [
      ...launcher,
      process.execPath,
      program,
      stateDir,
      JSON.stringify({ ...settings, owner }),
    ];
    const front = spawnDetached(stateDir, command, env, ['ipc', ...tables]);

    const isReady = await handOver(front, listeners);
    if (front.connected) front.disconnect();
    return isReady && front.pid ? { pid: front.pid, address, ui, checksOwner: owner !== null } : null;
  } finally {
    for (const listener of Object.values(listeners)) listener.close();
    for (const table of tables) closeSync(table);
  }
}
