import type { Command } from 'commander';
import { InputError } from '../../lib/base/input-error.js';
import { summariseRun, type RunSummary } from '../../lib/results/analysis/run-summary.js';
import { runsDocument } from '../../lib/results/report/listings.js';
import { layOut } from '../../lib/results/report/terminal-layout.js';
import { diskUseOf } from '../../lib/storage/runs/disk.js';
import { listRuns } from '../../lib/storage/runs/runs.js';
import { projectOf, withExample, withJson } from '../arguments.js';
import { terminalOptions } from '../report-output.js';
import { note, print, printJson } from '../terminal.js';

/** Reports a damaged run, which is skipped so that the others are still listed. */
function leaveOut(id: string, error: InputError): void {
  note(`Run ${id} is left out. ${error.message}`);
}

export function define(command: Command): void {
  withExample(withJson(command), 'assay runs').action(async ({ json }: { json?: boolean }) => {
    const project = await projectOf(command);
    const runs = await listRuns(project, leaveOut);
    const disk = await diskUseOf(project, runs);
    const summaries: RunSummary[] = [];

    for (const run of runs) {
      try {
        summaries.push(summariseRun(await run.read()));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        leaveOut(run.id, error);
      }
    }

    if (json) printJson(summaries.map((run) => ({ ...run, disk_bytes: disk.runs.get(run.id) })));
    else print(layOut(runsDocument(summaries, disk), terminalOptions()));
  });
}
