import type { ConnectionOptions } from '@temporalio/client';

/** A Temporal service, and how to connect to it. */
export interface Target {
  namespace: string;
  options: Pick<ConnectionOptions, 'tls' | 'metadata'> & { address: string; apiKey?: string };
}
