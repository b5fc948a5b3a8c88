import type { Client } from '@temporalio/client';
import { InputError } from '../lib/base/input-error.js';
import type { Project } from '../lib/storage/project/project.js';
import { configuredTarget, connect, usesExternalService, localTarget } from '../worker/connection.js';
import { ownQueue } from '../worker/fingerprint.js';
import { hasPool } from '../worker/pollers.js';
import { hasWorkerFor, isProjectProcess, readService } from '../worker/service-file.js';
import { ensureService, type ServiceRequest } from '../worker/service.js';
import { workflowPage } from '../worker/ui-address.js';

/** A connection to the Temporal service that a project uses. */
export interface Link {
  client: Client;
  address: string;
  ui: string | null;
  /** The task queue of the worker that has this command's keys. None when a pool of workers serves its runs. */
  queue?: string;
}

export type LinkOptions = Partial<Pick<ServiceRequest, 'queue' | 'replace' | 'keep' | 'spare' | 'onNote'>>;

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
  const queue = options.queue ?? ownQueue(project);
  const request = { ...options, stateDir, queue };

  if (!usesExternalService()) {
    const service = await ensureService(request);
    return { client: await connect(localTarget(service)), address: service.address, ui: service.ui, queue };
  }

  const link = await ownLink();
  const isPooled = await hasPool(link.client);
  if (options.keep || !isPooled || (await hasWorkerFor(stateDir, queue)))
    await ensureService({ ...request, address: link.address });
  return isPooled ? link : { ...link, queue };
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

export function uiAddress({ ui, client }: Link, run: string): string | null {
  return ui && workflowPage(ui, client.options.namespace, run);
}
