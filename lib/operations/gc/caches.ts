import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shortListOf } from '../../base/wording.js';
import { ingestOf } from '../../runtime/backends/ingests.js';
import type { RunStore, Storage } from '../../storage/runs/run-store.js';
import { CONTENT_NAME, needsOf } from './needs.js';
import type { Kept } from './old-runs.js';

/** A temporary file or folder, which a process that was killed can leave behind. */
const DRAFT = /^\.[\da-f]{8}-[\da-f-]{27}$/;
/** A draft that has not changed for this long is abandoned. */
const DRAFT_LIFE_MS = 3_600_000;

export interface Cache {
  kind: 'tree' | 'dataset' | 'leftover';
  /** Under the state folder. */
  name: string;
}

/** A folder that is a link has no entries here, since other projects may share what it leads to. */
function namesIn(stateDir: string, folder: string): string[] {
  const path = join(stateDir, folder);
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];
  if (realpathSync(path) !== join(realpathSync(stateDir), folder)) return [];
  return readdirSync(path).map((name) => `${folder}/${name}`);
}

function leftovers(stateDir: string, inUse: Set<string>): Cache[] {
  const runs = namesIn(stateDir, 'runs').filter((run) => !inUse.has(run));
  const folders = [
    'trees',
    'datasets',
    'datasets/corpora',
    ...runs.flatMap((run) => [run, `${run}/trace-parts`]),
  ];
  const isAbandoned = (name: string) =>
    Date.now() - (lstatSync(join(stateDir, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity) >
    DRAFT_LIFE_MS;

  return folders
    .flatMap((folder) => namesIn(stateDir, folder))
    .filter((name) => DRAFT.test(basename(name)) && !inUse.has(name) && isAbandoned(name))
    .map((name) => ({ kind: 'leftover', name }));
}

/** An index that a model built cost money, so it goes only when runs of its age do. */
async function isPaidFor({ store }: Storage, tree: string, cutoff: number | null): Promise<boolean> {
  const ingest = await ingestOf(store, basename(tree));
  return ingest !== null && !(cutoff !== null && Date.parse(ingest.at) < cutoff);
}

/** The caches that no command is using, and that no run needs once `doomed` are deleted. */
export async function chooseCaches(
  storage: Storage,
  cutoff: number | null,
  inUse: Set<string>,
  doomed: RunStore[],
) {
  const { stateDir } = storage;
  const isOurs = (name: string) => basename(name).match(CONTENT_NAME)?.[0] === basename(name);
  const trees = namesIn(stateDir, 'trees').filter(isOurs);
  const corpora = namesIn(stateDir, 'datasets/corpora').filter(isOurs);
  const needs = await needsOf(
    storage,
    [...trees, ...corpora].map((name) => basename(name)),
    doomed,
  );

  const isDoomed = (name: string) => doomed.some(({ id }) => name.startsWith(`runs/${id}/`));
  const caches = leftovers(stateDir, inUse).filter(({ name }) => !isDoomed(name));
  const kept: Kept[] = [];
  if (needs.unknown.length > 0) {
    const reason = `they may be needed by ${shortListOf(needs.unknown)}, whose plan is damaged, too new, or in another store.`;
    return { caches, kept: [{ name: 'every snapshot, index and dataset', reason }] };
  }

  for (const name of trees.filter((tree) => !needs.names.has(basename(tree)))) {
    if (inUse.has(name)) kept.push({ name, reason: 'a command is using it.' });
    else if (await isPaidFor(storage, name, cutoff))
      kept.push({ name, reason: 'a model was paid to build it. --runs-older-than covers it too.' });
    else caches.push({ kind: 'tree', name });
  }

  if (inUse.has('datasets'))
    return { caches, kept: [...kept, { name: 'datasets', reason: 'a command is using them.' }] };

  const files = namesIn(stateDir, 'datasets').filter((name) => /\/(downloads|derived)$/.test(name));
  const unneeded = [
    ...corpora.filter((name) => !needs.names.has(basename(name))),
    ...(needs.hasDataset ? [] : files),
  ];
  return { caches: [...caches, ...unneeded.map((name): Cache => ({ kind: 'dataset', name }))], kept };
}
