/** A large run takes seconds to read. So its page is saved when it ends, and the viewer shows that meanwhile. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { attempt } from 'es-toolkit';
import { sha256 } from '../../../base/hash.js';
import type { RunData, RunState, RunStore } from '../../../storage/runs/run-store.js';
import { writeIfChanged } from '../../../storage/store/drafts.js';
import { asset } from '../assets.js';
import type { ResultsPage } from './data.js';
import { serialise } from './shell.js';

const FEWEST_CELLS = 1000;

const fileOf = (run: RunStore) => join(run.folder, 'page.gz');
/** Only the front end that a page was made for can read it. */
const frontEnd = () => sha256(asset('main.js').source);

/** How many times a run's plan has been replaced, as a regrade does. */
export async function countAmendments(run: RunStore): Promise<number> {
  return (await run.store.list(run.key('plans'))).length;
}

/** Changes whenever a run's report would. */
export function stampOf(rows: number, settledCalls: number, amendments: number, { at }: RunState): string {
  return [rows, settledCalls, amendments, at].join(' ');
}

/** The file has three lines: the front end, the stamp, and the page. */
export async function savePage(
  run: RunStore,
  page: ResultsPage,
  { rows, spend, state }: RunData,
): Promise<void> {
  if (rows.length < FEWEST_CELLS) return;

  // Where rows were replaced, the log is longer than `rows`. The stamps then differ, and the viewer makes the page anew.
  const settledCalls = spend.filter(({ open }) => !open).length;
  const stamp = stampOf(rows.length, settledCalls, await countAmendments(run), state);
  const lines = [frontEnd(), stamp, serialise({ ...page, asOf: { rows: rows.length, stamp } })];
  await writeIfChanged(fileOf(run), gzipSync(lines.join('\n')));
}

/** Null when there is none that can be used. */
export async function savedPage(run: RunStore): Promise<{ stamp: string; json: string } | null> {
  const bytes = await readFile(fileOf(run)).catch(() => null);
  if (!bytes) return null;

  const [, text] = attempt(() => gunzipSync(bytes).toString());
  const [version, stamp = '', json] = text?.split('\n') ?? [];
  return version === frontEnd() && json ? { stamp, json } : null;
}
