import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { writeAtomically } from './folder-store.js';
import type { RunStore } from './run-store.js';

const line = (value: object) => `${JSON.stringify(value)}\n`;

/** Rewrites `results.jsonl` from the store, and gives the number of the last row that it covers. */
async function writeResults(run: RunStore): Promise<number> {
  await run.rows.refresh();
  const wanted = new Set([...run.rows.current.values()].map(({ number }) => number));
  const draft = join(run.folder, `.${randomUUID()}`);
  let last = 0;

  await mkdir(run.folder, { recursive: true });
  try {
    await pipeline(async function* () {
      for await (const [row, number] of run.rows.history()) {
        if (!wanted.has(number)) continue;
        last = number;
        yield line(row);
      }
    }, createWriteStream(draft));
    await rename(draft, join(run.folder, 'results.jsonl'));
  } finally {
    await rm(draft, { force: true });
  }
  return last;
}

export async function writeLedgerView(run: RunStore): Promise<void> {
  const { spend, capUsd } = await run.spend();
  const lines = [{ type: 'cap', capUsd }, ...spend.map((entry) => ({ type: 'spend', ...entry }))];
  const text = lines.map((entry) => line({ schema_version: 1, ...entry })).join('');
  await writeAtomically(join(run.folder, 'ledger.jsonl'), text);
}

/** Rewrites `results.jsonl` and `ledger.jsonl` from the store. */
export async function writeViews(run: RunStore): Promise<void> {
  await Promise.all([writeResults(run), writeLedgerView(run)]);
  if (run.store.remote) {
    await writeAtomically(join(run.folder, 'run.json'), JSON.stringify(await run.plan(), null, 2));
  }
}
