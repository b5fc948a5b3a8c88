import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort, { clearLockedPorts } from 'get-port';
import { contentKey } from '../lib/base/hash.js';
import { InputError } from '../lib/base/input-error.js';
import { isRunning, processesWith, signalProcess } from '../lib/base/processes.js';
import { SEARCH_ATTRIBUTES } from '../lib/domain/matrix.js';
import { endOfLog, startDetached } from './detach.js';
import { isReady } from './server-probe.js';

const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 60_000;
const START_TRIES = 3;

/** Server settings, mainly to cut the delay between activities, since a cell is a chain of short steps. */
export const SERVER_TUNING = [
  ...[
    'history.transferProcessorMaxPollRPS=10000',
    'system.enableActivityEagerExecution=true',
    'system.forceSearchAttributesCacheRefreshOnRead=false',
    // By default it keeps 8,000 workflows in memory, nearly all of them closed cells.
    'history.hostLevelCacheMaxSize=1024',
    'matching.numTaskqueueReadPartitions=1',
    'matching.numTaskqueueWritePartitions=1',
  ].flatMap((prepared) => ['--dynamic-config-value', prepared]),
  ...['journal_mode=WAL', 'synchronous=NORMAL'].flatMap((pragma) => ['--sqlite-pragma', pragma]),
];

const OWNER = 'ASSAY_SERVER_OF';

/**
 * The process ids of a project's servers, including any that the service file does not list because the command that
 * started it was killed first.
 */
export function serversOf(stateDir: string): number[] {
  return processesWith(`${OWNER}=${stateDir}`);
}

export interface Server {
  server: number;
  address: string;
  ui: string;
}

async function tryStart(binary: string, stateDir: string, ports: [number, number]): Promise<Server | null> {
  // get-port will not reuse a port that it has just returned, but a restarted server should get its old ports.
  clearLockedPorts();
  const [port, uiPort, httpPort] = await Promise.all([
    getPort({ port: ports[0], host: HOST }),
    getPort({ port: ports[1], host: HOST }),
    getPort({ host: HOST }),
  ]);
  const address = `${HOST}:${String(port)}`;
  const marker = `assay-${contentKey(stateDir).slice(0, 12)}`;

  const args = [
    ...['server', 'start-dev', '--ip', HOST, '--port', String(port), '--ui-port', String(uiPort)],
    ...['--http-port', String(httpPort)],
    ...['--db-filename', join(stateDir, 'temporal.db'), '--namespace', marker, '--log-level', 'error'],
    ...SEARCH_ATTRIBUTES.flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
    ...SERVER_TUNING,
  ];
  const server = startDetached(stateDir, binary, args, {
    PATH: process.env.PATH,
    HOME: stateDir,
    // The server's heap is small and short-lived, so collecting garbage less often saves time for little memory.
    GOGC: '300',
    [OWNER]: stateDir,
  });

  for (const deadline = Date.now() + START_TIMEOUT_MS; isRunning(server) && Date.now() < deadline;) {
    const ready = await isReady(httpPort, marker);
    if (ready === true) return { server, address, ui: `http://${HOST}:${String(uiPort)}` };
    if (ready === 'foreign') break;
    await sleep(25);
  }

  signalProcess(server, 'SIGKILL');
  return null;
}

/** Starts this project's Temporal server on loopback, on the ports that it had before if they are free. */
export async function startEmbeddedServer(
  binary: string,
  stateDir: string,
  before?: Omit<Server, 'server'>,
): Promise<Server> {
  const portOf = (address: string | undefined, usual: number) => Number(address?.split(':').at(-1) ?? usual);

  for (let tries = 0; tries < START_TRIES; tries++) {
    // Another project may take a port between the check and the start, so later tries use any free ports.
    const ports: [number, number] =
      tries === 0 ? [portOf(before?.address, 7233), portOf(before?.ui, 8233)] : [0, 0];
    const server = await tryStart(binary, stateDir, ports);
    if (server) return server;
  }

  throw new InputError(
    `The embedded Temporal server did not start. If its database is damaged, delete ${join(stateDir, 'temporal.db')}*: runs resume without it.\n${endOfLog(stateDir)}`,
  );
}
