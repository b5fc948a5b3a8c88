import { hostname } from 'node:os';
import type { Client } from '@temporalio/client';
import { InputError } from '../lib/base/input-error.js';
import { isRunning } from '../lib/base/processes.js';
import { TASK_QUEUE } from '../lib/domain/matrix.js';
import type { Project } from '../lib/storage/project/project.js';
import { configuredTarget, connect, usesExternalService, localTarget } from '../worker/connection.js';
import { fingerprintOf } from '../worker/fingerprint.js';
import { isProjectProcess, readService } from '../worker/service-file.js';
import { ensureService, type ServiceRequest } from '../worker/service.js';

/** A long poll lasts a minute, so a live worker has been seen more recently than this. */
const POLLER_FRESH_MS = 75_000;
/** `TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY`. */
const ACTIVITY_QUEUE: unknown = 2;
type QueueRequest = Parameters<Client['workflowService']['describeTaskQueue']>[0];

/** A connection to the Temporal service that a project uses. */
export interface Link {
  client: Client;
  address: string;
  ui: string | null;
}

export type LinkOptions = Pick<ServiceRequest, 'replace' | 'keep' | 'spare' | 'onNote'>;

/** The workers that poll a queue. The server lists dead ones for minutes, so local process ids are checked. */
export async function pollersOf(client: Client, queue = TASK_QUEUE): Promise<string[]> {
  const request = {
    namespace: client.options.namespace,
    taskQueue: { name: queue },
    taskQueueType: ACTIVITY_QUEUE as QueueRequest['taskQueueType'],
  };
  const { pollers } = await client.workflowService.describeTaskQueue(request);

  return pollers.flatMap(({ identity, lastAccessTime }) => {
    const [pid, host] = (identity ?? '').split('@');
    const isFresh = Date.now() - Number(lastAccessTime?.seconds ?? 0) * 1000 < POLLER_FRESH_MS;
    return isFresh && (host !== hostname() || isRunning(Number(pid))) ? (identity ?? '') : [];
  });
}

async function ownLink(): Promise<Link> {
  const target = await configuredTarget();
  return {
    client: await connect(target),
    address: target.options.address,
    ui: process.env.TEMPORAL_UI_URL ?? null,
  };
}

/** Connects to the project's service, starting whatever of it is not running. */
export async function openLink(project: Project, options: LinkOptions = {}): Promise<Link> {
  const { stateDir } = project;
  const request = { ...options, stateDir, fingerprint: fingerprintOf(project.config) };

  if (!usesExternalService()) {
    const service = await ensureService(request);
    return { client: await connect(localTarget(service)), address: service.address, ui: service.ui };
  }

  const link = await ownLink();
  const hasLocalWorker = isProjectProcess(stateDir, (await readService(stateDir))?.worker);
  if (options.keep || hasLocalWorker || (await pollersOf(link.client)).length === 0) {
    await ensureService({ ...request, address: link.address });
  }
  return link;
}

/** Connects to the project's service only if its server is already running. */
export async function existingLink({ stateDir }: Project): Promise<Link | null> {
  if (usesExternalService()) return ownLink();

  const service = await readService(stateDir);
  if (!service?.ui || !isProjectProcess(stateDir, service.server)) return null;
  return { client: await connect(localTarget(service)), address: service.address, ui: service.ui };
}

export async function withLink<T>(opening: Promise<Link>, use: (link: Link) => Promise<T>): Promise<T> {
  const link = await opening;
  try {
    return await use(link);
  } catch (error) {
    const { isGrpcServiceError, ServiceError } = await import('../worker/temporal-client.js');
    const cause = error instanceof ServiceError ? error.cause : error;
    if (!isGrpcServiceError(cause)) throw error;
    throw new InputError(
      `Temporal at ${link.address} failed: ${cause.details.replace(/\. Resolution note: $/, '')}. Run this again once it is back.`,
    );
  } finally {
    await link.client.connection.close();
  }
}

export async function isMatrixOpen({ client }: Link, run: string): Promise<boolean> {
  try {
    return (await client.workflow.getHandle(run).describe()).status.name === 'RUNNING';
  } catch (error) {
    const { WorkflowNotFoundError } = await import('../worker/temporal-client.js');
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}

export function uiAddress({ ui, client }: Link, run: string): string | null {
  return ui && `${ui}/namespaces/${client.options.namespace}/workflows/${encodeURIComponent(run)}`;
}
