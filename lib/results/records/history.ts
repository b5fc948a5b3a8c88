import { join } from 'node:path';
import { InputError, listOf } from '../../base/input-error.js';
import { groupBy } from '../../base/lists.js';
import { RECORD_FILE, type RunRecord } from '../../domain/record.js';
import { filedFolders, readRecord } from './read.js';

/** One group of one filed record. */
export interface HistoryEntry {
  dataset: string;
  mode: string;
  created_at: string;
  run_id: string;
  git_describe: string | null;
  arm: string;
  agent: string;
  model: string;
  judge: string | null;
  /** Hashes that identify the questions and corpora. Scores are comparable only between records where this is equal. */
  selection: string;
  score: number | null;
  n: number;
  cost_usd: number;
}

export interface RecordHistory {
  schema_version: 1;
  /** By dataset and mode, then oldest first. */
  records: HistoryEntry[];
  warnings: string[];
}

const seriesOf = ({ dataset, mode }: HistoryEntry) => `${dataset} ${mode}`;

function entriesOf(record: RunRecord): HistoryEntry[] {
  const { source, dataset, created_at, run_id } = record;

  return record.groups.map(({ arm, agent, model, aggregate }) => ({
    dataset: source.name,
    mode: dataset?.mode ?? '',
    created_at,
    run_id,
    git_describe: record.code?.git_describe ?? null,
    arm,
    agent,
    model,
    judge: record.judge?.model ?? null,
    selection: `${dataset?.manifest_sha256 ?? ''}:${source.question_ids_sha256}`,
    score: aggregate.score?.mean ?? null,
    n: aggregate.score?.n ?? 0,
    cost_usd: record.usage.cost_usd,
  }));
}

function warningsFor(series: string, entries: HistoryEntry[]): string[] {
  const pairs = [...new Set(entries.map(({ model, judge }) => `${model} with ${judge ?? 'no judge'}`))];
  const warnings: string[] = [];

  if (pairs.length > 1) {
    warnings.push(
      `${series}: the model and judge differ (${listOf(pairs)}), so a change of score may be theirs.`,
    );
  }
  if (new Set(entries.map(({ selection }) => selection)).size > 1) {
    warnings.push(
      `${series}: the records differ in their questions or corpus, so their scores do not compare.`,
    );
  }
  return warnings;
}

export async function readHistory(root: string): Promise<RecordHistory> {
  const records: HistoryEntry[] = [];
  const unreadable: string[] = [];

  for (const folder of await filedFolders(root)) {
    try {
      records.push(...entriesOf(await readRecord(join(folder, RECORD_FILE))));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      unreadable.push(`A record is left out. ${error.message}`);
    }
  }

  records.sort((a, b) => seriesOf(a).localeCompare(seriesOf(b)) || a.created_at.localeCompare(b.created_at));
  const warnings = [...groupBy(records, seriesOf)].flatMap(([series, entries]) =>
    warningsFor(series, entries),
  );
  return { schema_version: 1, records, warnings: [...unreadable, ...warnings] };
}
