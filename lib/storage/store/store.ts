import { gunzipSync } from 'node:zlib';
import type * as z from 'zod';
import { InputError } from '../../base/input-error.js';
import { objectOf, parseJson } from '../../base/json.js';

/** Objects under slash-separated keys. The store is the source of truth for results and spend. */
export interface Store {
  /** A folder or an address, for messages and for opening it again. */
  location: string;
  /** Other machines may use it, so whatever they need must be put in it. */
  remote: boolean;
  get(key: string): Promise<Buffer | null>;
  /** Writes the whole object if the key is free. Of any number of racing writers, exactly one gets true. */
  create(key: string, data: Buffer | string): Promise<boolean>;
  /** Replaces the whole object. Only for leases, status and other things that are not results. */
  put(key: string, data: Buffer | string): Promise<void>;
  /** The names directly under `prefix`. */
  list(prefix: string): Promise<string[]>;
  /** Removes the object at `key`, or every object under it. Only for `assay gc`. */
  remove(key: string): Promise<void>;
  /**
   * Replaces the first object with `data` for good, and then empties the others. Only a store in which a small object
   * wastes space has this.
   */
  pack?(keys: string[], data: string): Promise<void>;
}

/** The store could not be read or written. Nothing stored is lost, and the step can be tried again. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
}

/** Trying again cannot help until the user has freed some space. */
export class DiskFull extends StoreError {}

/**
 * Reads a versioned JSON object. One that is damaged or too new is an error, never an empty value. `newest` is the
 * latest version of its format.
 */
export async function getJson<T>(
  store: Store,
  key: string,
  schema: z.ZodType<T>,
  newest = 1,
): Promise<T | null> {
  const bytes = await store.get(key);
  return bytes && parseStored(store, key, parseJson(bytes.toString('utf8')), schema, newest);
}

function gunzipped(bytes: Buffer): string {
  try {
    return gunzipSync(bytes).toString('utf8');
  } catch {
    return '';
  }
}

/** As `getJson`, for a compressed object. */
export async function getGzippedJson<T>(
  store: Store,
  key: string,
  schema: z.ZodType<T>,
  newest = 1,
): Promise<T | null> {
  const bytes = await store.get(key);
  return bytes && parseStored(store, key, parseJson(gunzipped(bytes)), schema, newest);
}

/** Checks a value that was read from `key`. */
export function parseStored<T>(
  store: Store,
  key: string,
  value: unknown,
  schema: z.ZodType<T>,
  newest = 1,
): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;

  const place = { file: `${store.location}/${key}` };
  const version = Number(objectOf(value).schema_version);
  if (version > newest) {
    throw new InputError(`a newer Assay stored this, in format ${version}. Upgrade Assay to open it.`, place);
  }
  throw new InputError(
    'this stored entry is unreadable, and Assay will not guess what it held. Restore it from a copy, or start a new run.',
    place,
  );
}
