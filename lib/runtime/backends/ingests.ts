import * as z from 'zod';
import { totalsSchema } from '../../domain/record.js';
import { getJson, type Store } from '../../storage/store/store.js';

const FOLDER = 'ingests';

const ingestSchema = z.object({
  schema_version: z.literal(1),
  at: z.string(),
  backend: z.string(),
  model: z.string(),
  /** The size of a dataset's corpus; null for any other subject. */
  bytes: z.number().nullable(),
  usage: totalsSchema,
});
/**
 * What it cost to build an index with a model. It is stored outside the run, for later runs' records and projections.
 */
export type Ingest = z.infer<typeof ingestSchema>;

export function saveIngest(
  store: Store,
  index: string,
  ingest: Omit<Ingest, 'schema_version' | 'at'>,
): Promise<void> {
  const stored: Ingest = { schema_version: 1, at: new Date().toISOString(), ...ingest };
  return store.put(`${FOLDER}/${index}.json`, JSON.stringify(stored));
}

export function ingestOf(store: Store, index: string): Promise<Ingest | null> {
  return getJson(store, `${FOLDER}/${index}.json`, ingestSchema);
}

/** Every readable ingest, oldest first. */
export async function listIngests(store: Store): Promise<Ingest[]> {
  const read = (name: string) => getJson(store, `${FOLDER}/${name}`, ingestSchema).catch(() => null);
  const ingests = await Promise.all((await store.list(FOLDER)).map(read));
  return ingests.filter((ingest) => ingest !== null).sort((a, b) => a.at.localeCompare(b.at));
}
