import { InputError, suggest } from '../lib/base/input-error.js';
import { formatUsd } from '../lib/domain/money.js';
import { origins } from '../lib/operations/generate-tasks/supplies.js';
import { CappedModel } from '../lib/sources/judge/capped-model.js';
import { DEFAULT_TASK_SET } from '../lib/sources/tasks/sets.js';
import type { Tier } from '../lib/sources/tasks/tiers.js';
import type { Project } from '../lib/storage/project/project.js';
import { generateFromCommits } from './generate-from-commits.js';
import { generateSet } from './generate-set.js';
import { note } from './terminal.js';

export interface TaskFlags {
  tasks?: number;
  from?: string[];
  set?: string;
  retry?: boolean;
  strict?: boolean;
  concurrency?: number;
  fromCommit?: string[];
  tier?: Tier;
  check?: string;
  checkReport?: string;
  model?: string;
  budget?: number;
  json?: boolean;
}

function checkFlags({ tasks, from, check, checkReport, model, budget }: TaskFlags): void {
  const known: readonly string[] = origins;
  const unknown = from?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new InputError(`--from: there is no origin "${unknown}".\n${suggest(unknown, known, 'origins')}`);

  if (checkReport !== undefined && check === undefined)
    throw new InputError('--check-report names the file that --check writes. Give both, or neither.');
  if (tasks !== undefined && check !== undefined && checkReport === undefined)
    throw new InputError(
      "A set's tasks are checked test by test. With --check, give --check-report for the report that it writes.",
    );
  if ((model === undefined) !== (budget === undefined))
    throw new InputError(
      '--model writes prompts, and --budget is the most that it may spend. Give both, or neither.',
    );
}

/** `assay generate --tasks`, or `--from-commit`. Gives the exit code. */
export async function generateTasks(project: Project, flags: TaskFlags): Promise<number> {
  checkFlags(flags);
  const { fromCommit, tier = 'quick', tasks = 0, set = DEFAULT_TASK_SET, model, budget = 0, json } = flags;
  const writer = model === undefined ? undefined : await CappedModel.open(project, model, budget);
  const shared = { check: flags.check, check_report: flags.checkReport, writer };
  const from = origins.filter((origin) => flags.from?.includes(origin) ?? true);

  try {
    if (fromCommit) return await generateFromCommits(project, fromCommit, { ...shared, tier }, json);
    return await generateSet(
      project,
      { ...shared, tasks, set, from, retry: flags.retry, concurrency: flags.concurrency },
      flags,
    );
  } finally {
    const spent = await writer?.close();
    if (spent)
      note(
        `Prompts cost ${formatUsd(spent.cost_usd)}.${spent.halted ? ' The cap was reached, so the later ones are derived without the model.' : ''}`,
      );
  }
}
