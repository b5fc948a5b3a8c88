import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sum } from 'es-toolkit';
import { removeFolder } from '../../base/folders.js';
import { beginDeletion, finishDeletion } from '../../storage/runs/deletion.js';
import { bytesOnDisk, foldersOf } from '../../storage/runs/disk.js';
import { namesInUse, whileNothingIsMarked } from '../../storage/runs/in-use.js';
import type { Storage } from '../../storage/runs/run-store.js';
import { chooseCaches, type Cache } from './caches.js';
import { freeImages } from './images.js';
import { chooseRuns, type IsOpen, type Kept } from './old-runs.js';

const DAY_MS = 86_400_000;

export interface GcOptions {
  dryRun?: boolean;
  /** In days. Without it, no run is deleted. */
  runsOlderThan?: number;
}

export interface Freed {
  kind: Cache['kind'] | 'run' | 'image';
  /** A run's id, an image's name, or a path under `.assay`. */
  name: string;
  /** Of the local disk. Null for an image, which shares layers with others. */
  bytes: number | null;
}

export interface Collection {
  schema_version: 1;
  dry_run: boolean;
  freed_bytes: number;
  freed: Freed[];
  /** What would have gone, and why it has not. */
  kept: Kept[];
}

/** Moves a cache aside in one step, so that a half-removed one never looks whole. Gives its new path. */
async function setAside(path: string): Promise<string> {
  const aside = join(dirname(path), `.${randomUUID()}`);
  await rename(path, aside).catch((error: unknown) => {
    if (existsSync(path)) throw error;
  });
  return aside;
}

async function choose(storage: Storage, { dryRun, runsOlderThan }: GcOptions, isOpen: IsOpen) {
  const cutoff = runsOlderThan === undefined ? null : Date.now() - runsOlderThan * DAY_MS;
  // Marks are read before plans: a command that ends in between has stored the plan that names its trees.
  const inUse = namesInUse(storage.stateDir);
  const { doomed, kept: keptRuns } = await chooseRuns(storage, cutoff, inUse, isOpen);
  const { caches, kept } = await chooseCaches(storage, cutoff, inUse, doomed);

  if (!dryRun) for (const run of doomed) await beginDeletion(run);
  const placed: (Cache & { path: string })[] = [];
  for (const cache of caches) {
    const path = join(storage.stateDir, cache.name);
    placed.push({ ...cache, path: dryRun ? path : await setAside(path) });
  }
  return { doomed, caches: placed, kept: [...keptRuns, ...kept] };
}

/** Frees the caches that nothing needs, and deletes old runs if asked to. Other commands wait only while it chooses. */
export async function collectGarbage(
  storage: Storage,
  options: GcOptions,
  isOpen: IsOpen,
): Promise<Collection> {
  const { dryRun = false } = options;
  const choosing = () => choose(storage, options, isOpen);
  const needsLock = !dryRun && existsSync(storage.stateDir);
  const { doomed, caches, kept } = await (needsLock
    ? whileNothingIsMarked(storage.stateDir, choosing)
    : choosing());

  const sizes = await bytesOnDisk([...doomed.flatMap(foldersOf), ...caches.map(({ path }) => path)]);
  const sizeOf = (paths: string[]) => sum(paths.map((path) => sizes.get(path) ?? 0));
  const images = await freeImages(doomed, dryRun);
  const freed: Freed[] = [
    ...doomed.map((run): Freed => ({ kind: 'run', name: run.id, bytes: sizeOf(foldersOf(run)) })),
    ...caches.map(({ kind, name, path }) => ({ kind, name, bytes: sizeOf([path]) })),
    ...images.freed.map((name): Freed => ({ kind: 'image', name, bytes: null })),
  ];

  if (!dryRun) {
    for (const { path } of caches) await removeFolder(path);
    for (const run of doomed) await finishDeletion(run);
  }
  return {
    schema_version: 1,
    dry_run: dryRun,
    freed_bytes: sum(freed.map(({ bytes }) => bytes ?? 0)),
    freed,
    kept: [...kept, ...images.kept],
  };
}
