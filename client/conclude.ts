import { join } from 'node:path';
import { sumUsd } from '../lib/domain/money.js';
import { RECORD_FILE } from '../lib/domain/record.js';
import type { RunOptions } from '../lib/domain/run-options.js';
import { trippedGates } from '../lib/results/analysis/gates.js';
import { buildReport } from '../lib/results/analysis/report.js';
import { readRecord } from '../lib/results/records/read.js';
import { recordNotes } from '../lib/results/records/write.js';
import type { RunData, RunStore } from '../lib/storage/runs/run-store.js';
import type { ProgressLine } from './progress-line.js';
import { announceGates } from './report-output.js';
import { describeVoidCells, printResults } from './results.js';
import { EXIT, note } from './terminal.js';

export type FollowOptions = Pick<RunOptions, 'detach' | 'failOn' | 'minScore'> & { json?: boolean };

/** Says what is left to do, and gives the exit code. */
function advise({ plan: { id }, state, rows }: RunData, tripped: string[]): number {
  if (state.status === 'halted') {
    note(`Halted: ${state.reason ?? ''} "assay resume ${id} --budget USD" goes on under a higher cap.`);
    return EXIT.halted;
  }
  if (state.status !== 'complete') {
    note(`Stopped: ${state.reason ?? 'the run did not finish.'}\n"assay resume ${id}" goes on from here.`);
    return EXIT.refused;
  }

  const voided = describeVoidCells(rows);
  if (voided) note(`${voided}\n"assay retry ${id} --failed" runs them again.`);

  announceGates(tripped);
  if (tripped.length > 0) return EXIT.gateTripped;
  return voided ? EXIT.refused : EXIT.done;
}

/** Prints the report of a run that has closed, and gives the exit code. */
export async function conclude(run: RunStore, options: FollowOptions, line: ProgressLine): Promise<number> {
  const data = await run.read();
  const report = buildReport(data);
  line.warnOfSpend({ spentUsd: sumUsd(data.spend.map(({ costUsd }) => costUsd)), capUsd: data.capUsd ?? 0 });

  printResults(run, report, options);
  const record = await readRecord(join(run.folder, RECORD_FILE)).catch(() => null);
  if (record) recordNotes(record).forEach((text) => note(text));
  return advise(data, trippedGates(report, options));
}
