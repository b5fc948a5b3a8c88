import type { Client, ConnectionOptions } from '@temporalio/client';
import { InputError, messageOf } from '../lib/spec/input-error.js';

export interface Target {
  namespace: string;
  options: Pick<ConnectionOptions, 'tls' | 'metadata'> & { address: string; apiKey?: string };
}

/** Whether the environment selects an existing Temporal service. */
export function hasOwnService(env = process.env): boolean {
  return (
    Boolean(env.TEMPORAL_ADDRESS?.trim() ?? '') ||
    Boolean(env.TEMPORAL_PROFILE) ||
    Boolean(env.TEMPORAL_CONFIG_FILE)
  );
}

/** The service that the SDK's own settings select. */
export async function configuredTarget(): Promise<Target> {
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  const { connectionOptions, namespace = 'default' } = loadClientConnectConfig();
  const { address = '127.0.0.1:7233', tls, apiKey, metadata } = connectionOptions;
  return { namespace, options: { address, tls, apiKey, metadata } };
}

export function localTarget(address: string): Target {
  return { namespace: 'default', options: { address } };
}

export function unreachable({ options }: Target, cause: unknown): InputError {
  return new InputError(
    `Cannot reach Temporal at ${options.address}: ${messageOf(cause)}. Check that it is up; without TEMPORAL_ADDRESS, Assay starts its own.`,
  );
}

export async function connect(target: Target): Promise<Client> {
  const { namespace, options } = target;
  const { Client, Connection } = await import('./temporal-client.js');

  try {
    return new Client({
      namespace,
      connection: await Connection.connect({ ...options, connectTimeout: '5 seconds' }),
    });
  } catch (error) {
    throw unreachable(target, error);
  }
}
