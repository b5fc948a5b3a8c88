import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { unreachable } from './connection-failure.js';
import { endableRetries } from './retries.js';
import { SERVER_NAME } from './server-certificate.js';
import { readService, runningServer } from './service-file.js';
import type { Target } from './target.js';

const PROBE_MS = 2000;

/** Whether the environment selects an existing Temporal service. */
export function usesExternalService(env = process.env): boolean {
  return [env.TEMPORAL_ADDRESS?.trim(), env.TEMPORAL_PROFILE, env.TEMPORAL_CONFIG_FILE].some(Boolean);
}

/** The service that the SDK's own settings select. */
export async function configuredTarget(): Promise<Target> {
  const { loadClientConnectConfig } = await import('./temporal-client.js');
  const { connectionOptions, namespace = 'default' } = loadClientConnectConfig();
  const { address = '127.0.0.1:7233', tls, apiKey, metadata } = connectionOptions;
  return { namespace, options: { address, tls, apiKey, metadata } };
}

/**
 * A project's embedded server. Only its own certificate is trusted, so a server that takes its port is never used. A
 * server that release 0.1.0 started has none.
 */
export function localTarget({ address, certificate }: { address: string; certificate?: string }): Target {
  const tls = certificate
    ? { serverNameOverride: SERVER_NAME, serverRootCACertificate: Buffer.from(certificate) }
    : undefined;
  return { namespace: 'default', options: { address, tls } };
}

/** The configured service. If that is the embedded server of the project at `root`, no other is trusted on its port. */
export async function workerTarget(root: string): Promise<Target> {
  const target = await configuredTarget();
  const stateDir = join(root, '.assay');
  const own = runningServer(stateDir, await readService(stateDir));

  const isOwn = own?.address === target.options.address.replace(/^localhost:/, '127.0.0.1:');
  return isOwn ? { ...localTarget(own), namespace: target.namespace } : target;
}

/** Finds the real cause of a failure. The SDK reports only a timeout, so this makes one call with no retries. */
async function reasonFor({ options }: Target, failure: unknown): Promise<unknown> {
  const { Connection, ServiceError } = await import('./temporal-client.js');
  if (failure instanceof ServiceError) return failure.cause ?? failure;

  try {
    const probe = Connection.lazy({ ...options, interceptors: [] });
    await probe
      .withDeadline(Date.now() + PROBE_MS, () => probe.workflowService.getSystemInfo({}))
      .finally(() => probe.close());
    return failure;
  } catch (reason) {
    return reason;
  }
}

export async function connect(target: Target): Promise<Client> {
  const { namespace, options } = target;
  const { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } =
    await import('./temporal-client.js');
  const retries = endableRetries(defaultGrpcRetryOptions());
  const interceptors = [makeGrpcRetryInterceptor(retries)];

  try {
    const connection = await Connection.connect({ ...options, interceptors, connectTimeout: '5 seconds' });
    const close = connection.close.bind(connection);
    connection.close = () => retries.end().then(close);
    return new Client({ namespace, connection });
  } catch (error) {
    throw unreachable(target, await reasonFor(target, error));
  }
}
