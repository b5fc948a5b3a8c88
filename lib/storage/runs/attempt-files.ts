import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import * as z from 'zod';
import { sha256 } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import { attemptSchema, type Attempt } from '../../domain/attempt.js';
import { getGzippedJson, getJson, type Store } from '../store/store.js';

/** Below this, a second object would take more of a disk's blocks than compression saves. */
const LONGEST_INLINE = 16_000;

const bulkSchema = attemptSchema.pick({ schema_version: true, transcript: true, patch: true });

/** Format 2 names a compressed object beside it, which holds its transcript and patch. */
const fileSchema = z.discriminatedUnion('schema_version', [
  attemptSchema,
  attemptSchema.extend({ schema_version: z.literal(2), bulk: z.string().regex(/^[\w.-]+$/) }),
]);

const beside = (key: string, name: string) => key.slice(0, key.lastIndexOf('/') + 1) + name;

/** False when the key is taken. The attempt is created last, so it never names an object that is not there. */
export async function createAttempt(store: Store, key: string, attempt: Attempt): Promise<boolean> {
  const { transcript, patch, ...rest } = attempt;
  const bulk = JSON.stringify({ schema_version: 1, transcript, patch });
  if (bulk.length <= LONGEST_INLINE) return store.create(key, JSON.stringify(attempt));

  const name = `work-${sha256(bulk).slice(0, 24)}.json.gz`;
  await store.create(beside(key, name), await promisify(gzip)(bulk));
  return store.create(key, JSON.stringify({ ...rest, schema_version: 2, bulk: name }));
}

export async function readAttempt(store: Store, key: string): Promise<Attempt | null> {
  const file = await getJson(store, key, fileSchema, 2);
  if (file?.schema_version !== 2) return file;

  const { bulk: name, ...rest } = file;
  const bulk = await getGzippedJson(store, beside(key, name), bulkSchema);
  if (bulk) return { ...rest, ...bulk };

  throw new InputError("this attempt's transcript and patch are missing. Restore them from a copy.", {
    file: `${store.location}/${beside(key, name)}`,
  });
}
