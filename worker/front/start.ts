import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { packagePath } from '../../lib/base/package-paths.js';
import { spawnDetached } from '../detach.js';
import type { FrontSettings, ListenerName } from './settings.js';
import { openSocketTables, ownerOf } from './socket-owner.js';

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

/** Some systems have no socket tables, or empty ones. They are trusted if they show this process's own listener. */
async function ownerSettings(tables: number[], listener: Server): Promise<FrontSettings['owner']> {
  const look = () => ownerOf(tables, endpointOf(listener), { address: '0.0.0.0', port: 0 });
  const uid = (await look()) ?? (await look());
  return uid === undefined ? null : { uid, tables: tables.map((_, index) => FIRST_TABLE + index) };
}

/** Whether the front reports that its server is ready, rather than ending or taking too long. */
function becomesReady(front: ChildProcess): Promise<boolean> {
  let timer: NodeJS.Timeout;

  return new Promise<boolean>((resolve) => {
    timer = setTimeout(() => resolve(false), START_TIMEOUT_MS);
    front.once('message', () => resolve(true));
    front.once('disconnect', () => resolve(false)).once('error', () => resolve(false));
  }).finally(() => clearTimeout(timer));
}

/** Takes two ports on the host's loopback, and starts a front that serves them. Null if its server did not start. */
export async function startFront(request: FrontRequest): Promise<Front | null> {
  const { launcher, stateDir, settings, env, ports } = request;
  const listeners = { grpc: await listenPreferring(ports.grpc), ui: await listenPreferring(ports.ui) };
  const address = `${HOST}:${endpointOf(listeners.grpc).port}`;
  const ui = `http://${HOST}:${endpointOf(listeners.ui).port}`;
  const tables = openSocketTables();

  try {
    const owner = await ownerSettings(tables, listeners.grpc);
    const program = packagePath('dist', 'worker', 'front', 'main.js');
    const command = [
      ...launcher,
      process.execPath,
      program,
      stateDir,
      JSON.stringify({ ...settings, owner }),
    ];
    const front = spawnDetached(stateDir, command, env, ['ipc', ...tables]);

    const ready = becomesReady(front);
    for (const [name, listener] of Object.entries(listeners))
      front.send(name, listener, () => listener.close());

    const isReady = await ready;
    if (front.connected) front.disconnect();
    return isReady && front.pid ? { pid: front.pid, address, ui, checksOwner: owner !== null } : null;
  } finally {
    for (const listener of Object.values(listeners)) listener.close();
    for (const table of tables) closeSync(table);
  }
}
