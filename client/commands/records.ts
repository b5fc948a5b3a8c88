import { Option, type Command } from 'commander';
import { checkRecords } from '../../lib/results/records/check.js';
import { checksDocument, historyDocument } from '../../lib/results/records/documents.js';
import { readHistory } from '../../lib/results/records/history.js';
import { recordNotes, writeRecord } from '../../lib/results/records/write.js';
import { layOut } from '../../lib/results/report/terminal-layout.js';
import type { Project } from '../../lib/storage/project/project.js';
import { findRun } from '../../lib/storage/runs/runs.js';
import { projectOf, withExample, withJson } from '../arguments.js';
import { terminalOptions } from '../report-output.js';
import { EXIT, note, print, printJson } from '../terminal.js';

interface Options {
  check?: boolean;
  file?: string;
  json?: boolean;
}

async function list(project: Project, { json }: Options): Promise<void> {
  const history = await readHistory(project.root);

  if (json) printJson(history);
  else print(layOut(historyDocument(history), terminalOptions()));
}

async function check(project: Project, { json }: Options): Promise<void> {
  const checks = await checkRecords(project, process.env);

  if (json) printJson({ schema_version: 1, checks });
  else print(layOut(checksDocument(checks), terminalOptions()));
  if (checks.some(({ result }) => result === 'failed')) process.exitCode = EXIT.refused;
}

async function file(project: Project, { file: name, json }: Options): Promise<void> {
  const run = await findRun(project, name);
  const record = await writeRecord(run, await run.read(), project.root);

  if (json) printJson(record);
  for (const line of recordNotes(record)) note(line);
  if (!record.dataset) note(`Wrote the record of ${run.id} in its folder. Only dataset runs are filed.`);
  if (record.trace.export?.error || (record.dataset && !record.filing.folder))
    process.exitCode = EXIT.refused;
}

export function define(command: Command): void {
  withExample(withJson(command), 'assay records', 'assay records --check', 'assay records --file nightly')
    .option('--check', 'verify the hashes of every record and trace; exits 1 if one has changed')
    .addOption(new Option('--file <run>', "repeat a run's filing, upload and OTLP export").conflicts('check'))
    .action(async (options: Options) => {
      const project = await projectOf(command);

      if (options.check) await check(project, options);
      else if (options.file !== undefined) await file(project, options);
      else await list(project, options);
    });
}
