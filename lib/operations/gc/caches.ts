import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shortListOf } from '../../base/wording.js';
import { PARTS_FOLDER } from '../../results/records/trace/sources.js';
import { ingestOf } from '../../runtime/backends/ingests.js';
import { isRunId, RunStore, type Storage } from '../../storage/runs/run-store.js';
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

/** A run that ends joins its parts of the trace, but only on the machine that finishes it. */
async function unjoinedParts(storage: Storage, runs: string[]): Promise<string[]> {
  const found: string[] = [];

  for (const name of runs.filter((run) => isRunId(basename(run)))) {
    if (!namesIn(storage.stateDir, name).includes(`${name}/${PARTS_FOLDER}`)) continue;

    const state = await new RunStore(storage, basename(name)).state().catch(() => null);
    if (state && state.status !== 'running') found.push(`${name}/${PARTS_FOLDER}`);
  }
  return found;
}

async function leftovers(storage: Storage, inUse: Set<string>, doomed: RunStore[]): Promise<Cache[]> {
  const { stateDir } = storage;
  const isDoomed = (name: string) => doomed.some(({ id }) => name === `runs/${id}`);
  const runs = namesIn(stateDir, 'runs').filter((run) => !inUse.has(run) && !isDoomed(run));
  const changedAt = (name: string) => lstatSync(join(stateDir, name), { throwIfNoEntry: false })?.mtimeMs;

  const drafts = ['trees', 'datasets', 'datasets/corpora', ...runs]
    .flatMap((folder) => namesIn(stateDir, folder))
    .filter((name) => DRAFT.test(basename(name)) && !inUse.has(name));

  return [...drafts, ...(await unjoinedParts(storage, runs))]
    .filter((name) => Date.now() - (changedAt(name) ?? Infinity) > DRAFT_LIFE_MS)
    .map((name) => ({ kind: 'leftover', name }));
}

/** An index that a model built cost money, so it goes only when runs of its age do. */
async function isPaidFor({ store }: Storage, tree: string, cutoff: number | null): Promise<boolean> {
  const ingest = await ingestOf(store, basename(tree));
  if (ingest === null) return false;

  const isOld = cutoff !== null && Date.parse(ingest.at) < cutoff;
  return !isOld;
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

  const caches = await leftovers(storage, inUse, doomed);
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

  const files = namesIn(stateDir, 'datasets').filter((name) => /\/(downloads|derived|clones)$/.test(name));
  const unneeded = [
    ...corpora.filter((name) => !needs.names.has(basename(name))),
    ...(needs.hasDataset ? [] : files),
  ];
  return { caches: [...caches, ...unneeded.map((name): Cache => ({ kind: 'dataset', name }))], kept };
}
