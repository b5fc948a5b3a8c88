import { spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { SEARCH_ATTRIBUTES } from '../../lib/domain/matrix.js';
import { isReady } from './server-probe.js';
import type { FrontSettings } from './settings.js';

const HOST = '127.0.0.1';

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
  ].flatMap((setting) => ['--dynamic-config-value', setting]),
  ...['journal_mode=WAL', 'synchronous=NORMAL'].flatMap((pragma) => ['--sqlite-pragma', pragma]),
];

export interface TemporalServer {
  child: ChildProcess;
  port: number;
  uiPort: number;
  ready: Promise<void>;
}

/** Starts Temporal's development server as a child, on any free ports of this process's loopback. */
export async function startTemporal(
  stateDir: string,
  { binary, env }: FrontSettings,
): Promise<TemporalServer> {
  const freePort = () => getPort({ host: HOST });
  const [port, uiPort, httpPort] = await Promise.all([freePort(), freePort(), freePort()]);
  // No web page can send this name, which keeps pages from the HTTP API where there is no namespace.
  const api = { port: httpPort, hostName: `${randomUUID()}.invalid` };

  const args = [
    ...['server', 'start-dev', '--ip', HOST, '--port', String(port), '--ui-port', String(uiPort)],
    ...['--http-port', String(httpPort)],
    ...['--dynamic-config-value', `frontend.httpAllowedHosts=${JSON.stringify([api.hostName])}`],
    ...['--db-filename', join(stateDir, 'temporal.db'), '--log-level', 'error'],
    ...SEARCH_ATTRIBUTES.flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
    ...SERVER_TUNING,
  ];
  // Its standard output lists the inner ports, which would mislead a reader of the log.
  const child = spawn(binary, args, {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: { ...process.env, ...env },
  });

  async function untilReady(): Promise<void> {
    while (!(await isReady(api))) await sleep(25);
  }
  return { child, port, uiPort, ready: untilReady() };
}
