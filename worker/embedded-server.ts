import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { InputError } from '../lib/base/input-error.js';
import { processesWith, signalProcess } from '../lib/base/processes.js';
import { stateDirWarning } from '../lib/storage/runs/state-dir.js';
import { endOfLog } from './detach.js';
import { startFront } from './front/start.js';
import { networkNamespace } from './network-namespace.js';
import { ensureCertificate } from './server-certificate.js';
import { userVariables } from './temporal-binary.js';

/** Without a namespace, another program may take a port between its choice and the server's start. */
const START_TRIES = 3;

/** Marks a project's server and its front. */
const OWNER = 'ASSAY_SERVER_OF';
/** Marks one server alone. In a namespace, its front does not know its process id on the host. */
const INSTANCE = 'ASSAY_SERVER_ID';

/**
 * The process ids of a project's servers and their fronts, including any that the service file does not list because
 * the command that started it was killed first.
 */
export function serversOf(stateDir: string): number[] {
  return processesWith(`${OWNER}=${stateDir}`);
}

export interface Server {
  /** Temporal's own process. Its front ends when it does. */
  server: number;
  front: number;
  address: string;
  ui: string;
  certificate: string;
}

const portOf = (address: string | undefined, usual: number) => Number(address?.split(':').at(-1) ?? usual);

function notPrivate(problem: string): string {
  return `The embedded Temporal server is not private here: ${problem}. Another account on this machine, or a web page that finds one of its inner ports, could start runs with your keys and run commands as you. On a shared machine, set TEMPORAL_ADDRESS to a service that asks for a key.`;
}

/**
 * Starts this project's Temporal server, behind a front that admits only this account, on the ports that it had before
 * if they are free. `onNote` is told if the system cannot keep others out.
 */
export async function startEmbeddedServer(
  binary: string,
  stateDir: string,
  before?: Pick<Server, 'address' | 'ui'>,
  onNote?: (message: string) => void,
): Promise<Server> {
  const [namespace, certificate] = await Promise.all([networkNamespace(), ensureCertificate(stateDir)]);
  const warning = await stateDirWarning(stateDir);
  if (warning) onNote?.(warning);

  for (let tries = 0; tries < START_TRIES; tries++) {
    const instance = randomUUID();
    const front = await startFront({
      launcher: 'launcher' in namespace ? namespace.launcher : [],
      stateDir,
      // The server's heap is small and short-lived, so collecting garbage less often saves time for little memory.
      settings: { binary, env: { GOGC: '300', [INSTANCE]: instance } },
      env: { PATH: process.env.PATH, ...userVariables(), HOME: stateDir, [OWNER]: stateDir },
      ports: { grpc: portOf(before?.address, 7233), ui: portOf(before?.ui, 8233) },
    });

    const [server] = processesWith(`${INSTANCE}=${instance}`);
    if (front && server !== undefined) {
      if ('problem' in namespace) onNote?.(notPrivate(namespace.problem));
      else if (!front.checksOwner) onNote?.(notPrivate('/proc/net/tcp does not say who connects'));
      return { server, front: front.pid, address: front.address, ui: front.ui, certificate };
    }
    for (const pid of serversOf(stateDir)) signalProcess(pid, 'SIGKILL');
  }

  throw new InputError(
    `The embedded Temporal server did not start. If its database is damaged, delete ${join(stateDir, 'temporal.db')}*: runs resume without it.\n${endOfLog(stateDir)}`,
  );
}
