import { join } from 'node:path';
import type { RunData, RunStore } from '../../storage/runs/run-store.js';
import { buildReport, type Report } from '../analysis/report.js';
import { wouldOverwriteUserFile, writeGenerated } from './generated-files.js';
import { withLabels } from './labels.js';
import { readPageData } from './page/page-data.js';
import { renderPage } from './page/page.js';

export function reportPath(run: RunStore): string {
  return join(run.folder, 'report.html');
}

export async function renderHtml(report: Report, run: RunStore, data: RunData): Promise<string> {
  return renderPage(withLabels(report), await readPageData(run, data));
}

/** Brings the run's `report.html` up to date. One that someone has edited is left as it is. */
export async function writeReport(run: RunStore, data: RunData): Promise<void> {
  const { stateDir } = run.storage;
  if (await wouldOverwriteUserFile(stateDir, reportPath(run))) return;

  const html = await renderHtml(buildReport(data), run, data);
  await writeGenerated(stateDir, new Map([[reportPath(run), html]]), true);
}
