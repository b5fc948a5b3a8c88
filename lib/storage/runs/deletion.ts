import { rm } from 'node:fs/promises';
import { DiskFull } from '../store/store.js';
import type { RunStore } from './run-store.js';

const PLAN = 'run.json';
const MARK = JSON.stringify({ schema_version: 1, deleted: true });

/**
 * Replaces a run's plan with a mark. Should the deletion then be cut short, what is left cannot be read as a run with
 * fewer results, no new run can take its id, and the next `assay gc` finishes the job.
 */
export async function beginDeletion(run: RunStore): Promise<void> {
  const mark = () => run.store.put(run.key(PLAN), MARK);

  await mark().catch(async (error: unknown) => {
    if (!(error instanceof DiskFull)) throw error;
    // No result depends on these, so they can go first to make room for the mark.
    for (const name of ['trace.jsonl.gz', 'report.html', 'calls']) await run.store.remove(run.key(name));
    await mark();
  });
}

export async function isBeingDeleted(run: RunStore): Promise<boolean> {
  return (await run.store.get(run.key(PLAN)))?.equals(Buffer.from(MARK)) === true;
}

export async function finishDeletion(run: RunStore): Promise<void> {
  const { store } = run;

  for (const name of await store.list(`runs/${run.id}`)) {
    if (name !== PLAN) await store.remove(run.key(name));
  }
  await rm(run.folder, { recursive: true, force: true });
  await store.remove(`runs/${run.id}`);
}
