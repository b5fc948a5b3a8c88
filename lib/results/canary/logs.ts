import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/input-error.js';
import { objectOf, parseJson } from '../../base/json.js';
import { withLock } from '../../base/lock.js';
import { displayPath, MAX_FILE_MB, readTextFile } from '../../base/text-file.js';
import { writeIfChanged } from '../../storage/store/drafts.js';

export interface TraceEvent {
  event: 'benchmark_result' | 'audit_result';
  ts: string;
  run_id: string;
  benchmark_version?: string;
  harness_version?: string;
  model_version?: string;
  data: object;
}

export interface CostEntry {
  run_id: string;
  date: string;
  tier: string;
  pass_rate: number | null;
  avg_score: number | null;
  total_cost_usd: number;
}

function rewrite(file: string, change: (text: string) => string): Promise<void> {
  return withLock(file, async () => {
    await writeIfChanged(file, change(existsSync(file) ? await readTextFile(file, MAX_FILE_MB.data) : ''));
  });
}

function isOfRun(entry: unknown, runId: string): boolean {
  return objectOf(entry).run_id === runId;
}

/** Appends an entry, or replaces the earlier one in place, since a run finishes again after a retry or a resume. */
function withEntry<T>(entries: T[], entry: T, isReplaced: (earlier: T) => boolean): T[] {
  const index = entries.findIndex(isReplaced);
  return index === -1 ? [...entries, entry] : entries.with(index, entry);
}

export function logTraceEvent(stateDir: string, event: TraceEvent): Promise<void> {
  return rewrite(join(stateDir, 'trace-log.jsonl'), (text) => {
    const lines = text.split('\n').filter((line) => line !== '');
    const line = JSON.stringify({ schema_version: 1, ...event });
    return `${withEntry(lines, line, (earlier) => isOfRun(parseJson(earlier), event.run_id)).join('\n')}\n`;
  });
}

export function logCost(stateDir: string, entry: CostEntry): Promise<void> {
  const file = join(stateDir, 'cost-log.json');

  return rewrite(file, (text) => {
    const entries = text.trim() === '' ? [] : parseJson(text);
    if (!Array.isArray(entries)) {
      throw new InputError(
        `this is not a JSON array, so the run was not added. Fix it or move it away, then run "assay resume ${entry.run_id}".`,
        { file: displayPath(file) },
      );
    }

    const updated = withEntry<unknown>(entries, { schema_version: 1, ...entry }, (earlier) =>
      isOfRun(earlier, entry.run_id),
    );
    return `${JSON.stringify(updated, null, 2)}\n`;
  });
}
