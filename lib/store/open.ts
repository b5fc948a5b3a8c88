import { folderStore } from './folder-store.js';
import type { Store } from './store.js';

/** Opens the store at a folder or address. */
export function openStore(location: string): Promise<Store> {
  return Promise.resolve(folderStore(location));
}
