import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { InputError } from '../../lib/base/input-error.js';
import { displayPath } from '../../lib/base/text-file.js';
import { counted } from '../../lib/base/wording.js';
import type { RunOptions } from '../../lib/domain/run-options.js';
import { exportFormats, type Exported, type ExportFormat } from '../../lib/operations/export/exported.js';
import { commaList, projectOf, runOf, wholeNumber, withExample, withJson, withRun } from '../arguments.js';
import { note, print, printJson } from '../terminal.js';

interface ExportOptions extends Pick<RunOptions, 'set' | 'tier' | 'only' | 'limit'> {
  format: ExportFormat;
  out: string;
  run?: string;
  json?: boolean;
}

const NOUNS: Record<ExportFormat, string> = {
  harbor: 'Harbor task',
  atif: 'ATIF file',
  swebench: 'predictions file',
};

async function write(
  command: Command,
  { format, run, set, tier, only, limit }: ExportOptions,
  out: string,
): Promise<Exported> {
  if (format === 'harbor') {
    if ((run ?? command.args[0]) !== undefined)
      throw new InputError(
        '--format harbor writes tasks, and takes no run. Choose them with --set or --tier.',
      );
    const { exportToHarbor } = await import('../../lib/operations/export/harbor.js');
    return exportToHarbor(await projectOf(command), { set, tier, only, limit }, out);
  }

  if ((set ?? tier ?? only ?? limit) !== undefined)
    throw new InputError(
      `--format ${format} writes a whole run. Leave out --set, --tier, --only and --limit.`,
    );
  const { run: store } = await runOf(command);
  return format === 'atif'
    ? (await import('../../lib/operations/export/atif/trajectories.js')).exportTrajectories(store, out)
    : (await import('../../lib/operations/export/predictions.js')).exportPredictions(store, out);
}

export function define(command: Command): void {
  withJson(withRun(command))
    .addOption(
      new Option('--format <format>', "tasks as Harbor's, or a run's attempts or patches")
        .choices(exportFormats)
        .makeOptionMandatory(),
    )
    .requiredOption('--out <dir>', 'the folder to write into')
    .option('--set <name|dir>', 'for harbor: a set of tasks')
    .addOption(new Option('--tier <tier>', 'for harbor: a tier of tasks').choices(['quick', 'full']))
    .option('--only <ids>', 'for harbor: only these tasks', commaList)
    .option('--limit <n>', 'for harbor: only the first n tasks', wholeNumber);

  const examples = [
    'assay export --set work --format harbor --out ../tasks',
    'assay export --format atif --out ../trajectories',
  ];
  withExample(command, ...examples).action(async () => {
    const options = command.opts<ExportOptions>();
    const out = resolve(options.out);
    if (statSync(out, { throwIfNoEntry: false })?.isDirectory() === false)
      throw new InputError(`--out: ${options.out} is a file. Give a folder.`);

    const exported = await write(command, options, out);
    for (const { id, reason } of exported.skipped) note(`Left out: ${id} ${reason}.`);
    for (const warning of exported.warnings) note(warning);

    if (options.json) printJson({ format: options.format, out, ...exported });
    else print(`Wrote ${counted(exported.written.length, NOUNS[options.format])} to ${displayPath(out)}.`);
  });
}
