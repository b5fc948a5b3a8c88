import * as z from 'zod';
import { objectOf, parseJson } from '../../base/json.js';
import { parseStored, type Store } from './store.js';

/**
 * A file takes at least a block of a disk, which is over ten times a ledger entry. So each full run of this many entries
 * is packed into its first object, and the others are emptied. They are not removed: a writer that is behind must
 * still find their numbers taken.
 */
export const PACK_ENTRIES = 128;
const PACK_VERSION = 2;

const packSchema = z.object({
  schema_version: z.literal(PACK_VERSION),
  entries: z.array(z.unknown()).length(PACK_ENTRIES),
});

/** The number of the entry whose object holds entry `number` once that is packed. */
export const packStart = (number: number) => number - ((number - 1) % PACK_ENTRIES);

export const isPack = (value: unknown) => Array.isArray(objectOf(value).entries);

/** The entries in the pack at `key`, or null when there is none. */
export async function readPack(store: Store, key: string): Promise<unknown[] | null> {
  const value = parseJson(String(await store.get(key)));
  return isPack(value) ? parseStored(store, key, value, packSchema, PACK_VERSION).entries : null;
}

export async function writePack(store: Store, keys: string[]): Promise<void> {
  const entries = (await Promise.all(keys.map((key) => store.get(key)))).map((bytes) =>
    parseJson(String(bytes)),
  );
  if (entries.some((entry) => !entry || isPack(entry))) return;

  await store.pack?.(keys, JSON.stringify({ schema_version: PACK_VERSION, entries }));
}
