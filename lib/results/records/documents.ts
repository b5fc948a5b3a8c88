import { groupBy } from '../../base/lists.js';
import { counted } from '../../base/wording.js';
import { documentOf, tableOf, type Column, type ReportDocument } from '../report/document.js';
import { score, usd } from '../report/figures.js';
import type { RecordCheck } from './check.js';
import type { RecordHistory, HistoryEntry } from './history.js';

const NO_RECORDS =
  'No record is filed here. A complete "assay run --dataset NAME" on a clean tree files one in assay/results.';

const HISTORY_COLUMNS: Column<HistoryEntry>[] = [
  { title: 'Date', isWords: true, value: (entry) => entry.created_at.slice(0, 10) },
  { title: 'Run', isWords: true, value: (entry) => entry.run_id },
  { title: 'Code', isWords: true, value: (entry) => entry.git_describe },
  { title: 'Group', isWords: true, value: ({ arm, agent, model }) => `${arm}/${agent}/${model}` },
  { title: 'Judge', isWords: true, value: (entry) => entry.judge },
  { title: 'Score', value: (entry) => score(entry.score) },
  { title: 'Items', value: (entry) => String(entry.n) },
  { title: 'Run cost', value: (entry) => usd(entry.cost_usd) },
];

export function historyDocument({ records, warnings }: RecordHistory): ReportDocument {
  const series = [...groupBy(records, ({ dataset, mode }) => `${dataset}, ${mode}`)];

  return documentOf(records.length === 0 ? [NO_RECORDS] : [], [
    ...series.map(([title, entries]) => ({ title, table: tableOf(entries, HISTORY_COLUMNS) })),
    { title: 'Warnings', list: warnings },
  ]);
}

export function checksDocument(checks: RecordCheck[]): ReportDocument {
  const linesFor = (wanted: RecordCheck['result']) =>
    checks
      .filter(({ result }) => result === wanted)
      .map(({ folder, detail }) => `${folder}: ${detail ?? ''}`);
  const summary = `${linesFor('ok').length} of ${counted(checks.length, 'record')} verified.`;

  return documentOf(
    [checks.length === 0 ? 'There is no record here to check.' : summary],
    [
      { title: 'Failed', list: linesFor('failed') },
      { title: 'Trace not checked', list: linesFor('unchecked') },
    ],
  );
}
