import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { suggest } from '../../base/input-error.js';
import { readTextFile } from '../../base/text-file.js';
import type { SystemConfig } from '../../domain/config.js';
import type { SourceInfo } from '../../domain/item.js';
import { DATASET_CHUNKING } from '../../runtime/bm25/chunking.js';
import type { Project } from '../../storage/project/project.js';
import { DATASETS } from './table.js';

/** The schema is passed in an environment variable, and Linux limits each variable to 128 KiB. */
const LARGEST_SCHEMA_BYTES = 100_000;

/**
 * The configuration of a backend or agent for a run of `source`. For a dataset, it gains a default chunking and the
 * text of that dataset's entry in `schemas`. `schemas` itself is dropped, so that editing one dataset's schema does
 * not invalidate the cached indexes of the others.
 */
export async function systemFor<Config extends SystemConfig>(
  project: Project,
  path: [section: 'backends' | 'agents', name: string],
  config: Config,
  source: SourceInfo,
): Promise<Config> {
  const refuse = (message: string) => project.errorAt([...path, 'schemas'], message);
  const names = DATASETS.map(({ name }) => name);

  for (const [name, file] of Object.entries(config.schemas ?? {})) {
    if (!names.includes(name))
      throw refuse(`unknown dataset "${name}".\n${suggest(name, names, 'datasets')}`);
    if (existsSync(resolve(project.root, file))) continue;
    throw refuse(`${file} does not exist. Give its path from the repository's root.`);
  }
  if (source.kind !== 'dataset') return { ...config, schemas: undefined };

  const file = config.schemas?.[source.name];
  const schemaText = file && (await readTextFile(resolve(project.root, file)));
  if (Buffer.byteLength(schemaText ?? '') > LARGEST_SCHEMA_BYTES) {
    throw refuse(`${file ?? ''} is over the limit of 100 kB. Keep the bulk of it under "code".`);
  }
  return { ...config, schemas: undefined, schemaText, chunking: config.chunking ?? DATASET_CHUNKING };
}
