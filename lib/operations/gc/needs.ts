import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/input-error.js';
import { datasetDetailsOf } from '../../sources/datasets/details.js';
import type { RunStore, Storage } from '../../storage/runs/run-store.js';
import { runsIn } from '../../storage/runs/runs.js';
import { folderStore } from '../../storage/store/folder-store.js';

/** Trees and corpora are named by a hash, with or without a word before it. */
export const CONTENT_NAME = /[\w-]{16,}/g;

/** What the runs that are kept need of the caches. */
export interface Needs {
  /** The names, of those asked about, that a plan holds. */
  names: Set<string>;
  hasDataset: boolean;
  /** Runs whose plans cannot be read from here, and which may need anything. */
  unknown: string[];
}

/** `names` are looked for anywhere in a plan, so that a field which is added to plans is covered too. */
async function addNeeds(run: RunStore, names: Set<string>, needs: Needs): Promise<boolean> {
  try {
    const plan = await run.findPlan();
    if (!plan) return false;

    needs.hasDataset ||= datasetDetailsOf(plan.source) !== null;
    for (const [name] of String(await run.store.get(run.key('run.json'))).matchAll(CONTENT_NAME)) {
      if (names.has(name)) needs.names.add(name);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    needs.unknown.push(run.id);
  }
  return true;
}

export async function needsOf(storage: Storage, names: string[], doomed: RunStore[]): Promise<Needs> {
  const needs: Needs = { names: new Set(), hasDataset: false, unknown: [] };
  const wanted = new Set(names);
  const done = new Set(doomed.map(({ id }) => id));

  for (const run of await runsIn(storage)) {
    if (!done.has(run.id) && (await addNeeds(run, wanted, needs))) done.add(run.id);
  }

  // A run that was made with another configuration has its plan in another store, and its trees here all the same.
  for (const run of await runsIn({ stateDir: storage.stateDir, store: folderStore(storage.stateDir) })) {
    if (done.has(run.id) || (await addNeeds(run, wanted, needs))) continue;
    if (existsSync(join(run.folder, 'results.jsonl'))) needs.unknown.push(run.id);
  }
  return needs;
}
