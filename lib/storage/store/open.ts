import { InputError } from '../../base/input-error.js';
import { folderStore } from './folder-store.js';
import type { Store } from './store.js';

const COMMAND_PATIENCE_MS = 2000;

/** Stores that have an address, by its scheme. Each is loaded only when it is used. */
const REMOTE_STORES: Record<string, (location: string, patienceMs: number) => Promise<Store>> = {
  's3://': async (location, patienceMs) => (await import('./s3-store.js')).s3Store(location, patienceMs),
};

/** Opens the store at a folder or address. Requests to an unreachable server are retried for `patienceMs`. */
export async function openStore(location: string, patienceMs = COMMAND_PATIENCE_MS): Promise<Store> {
  const scheme = /^[\w+.-]+:\/\//.exec(location)?.[0];
  if (!scheme) return folderStore(location);

  const open = REMOTE_STORES[scheme];
  if (open) return open(location, patienceMs);
  throw new InputError(`The store "${location}" is of no known kind. Give a folder, or s3://bucket/prefix.`);
}
