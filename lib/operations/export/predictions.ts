import { isUtf8 } from 'node:buffer';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../base/input-error.js';
import { groupBy } from '../../base/lists.js';
import { classOf } from '../../domain/outcome.js';
import type { Row } from '../../domain/row.js';
import type { Unsupported } from '../../sources/selection.js';
import type { RunStore } from '../../storage/runs/run-store.js';
import type { Exported } from './exported.js';
import { fileNameOf } from './file-name.js';

/** The part of a cell's id that follows its item. It is safe in a file's name. */
const groupAndRep = ({ cell }: Row) => cell.slice(cell.indexOf('~') + 1);

/** An attempt that failed predicts nothing, so that SWE-bench counts it as Assay does. */
async function patchOf(run: RunStore, row: Row): Promise<Buffer | Unsupported> {
  const number = row.attempts.at(-1)?.attempt;
  const attempt = number === undefined ? null : await run.attempt(row.cell, number);
  const isUsable = classOf(row.outcome) !== 'void' || row.outcome === 'grader_error';
  if (!attempt || !isUsable) return { id: row.cell, reason: `is void (${row.outcome})` };

  const patch = Buffer.from(attempt.outcome === 'ok' ? (attempt.patch ?? '') : '', 'base64');
  return isUtf8(patch)
    ? patch
    : { id: row.cell, reason: 'has a patch that is not UTF-8, which JSON cannot hold' };
}

/** Writes a file for each group and repetition, since SWE-bench takes one prediction for each instance. */
export async function exportPredictions(run: RunStore, out: string): Promise<Exported> {
  const { plan, rows } = await run.read();
  const patched = new Set(plan.items.filter(({ produces }) => produces === 'patch').map(({ id }) => id));
  if (patched.size === 0)
    throw new InputError(
      `Run ${plan.id} has no patches. Give a run of SWE-bench rows or of Assay's own tasks.`,
    );

  const exported: Exported = { written: [], skipped: [], warnings: [] };
  await mkdir(out, { recursive: true });

  const withPatches = rows.filter(({ id }) => patched.has(id));
  for (const [name, own] of groupBy(withPatches, groupAndRep)) {
    const predictions: object[] = [];

    for (const row of own.toSorted((a, b) => a.id.localeCompare(b.id))) {
      const patch = await patchOf(run, row);
      if ('reason' in patch) exported.skipped.push(patch);
      else predictions.push({ instance_id: row.id, model_name_or_path: name, model_patch: patch.toString() });
    }

    const file = fileNameOf(name, '.jsonl');
    await writeFile(join(out, file), predictions.map((each) => `${JSON.stringify(each)}\n`).join(''));
    exported.written.push(file);
  }
  return exported;
}
