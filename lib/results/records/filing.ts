import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '../../base/git.js';
import { objectOf, parseJson } from '../../base/json.js';
import { known } from '../../base/lists.js';
import { isRedoneOnResume } from '../../domain/outcome.js';
import type { Plan } from '../../domain/plan.js';
import { formatRecord, RECORD_FILE, type RecordBody, type RunRecord } from '../../domain/record.js';
import { datasetDetailsOf } from '../../sources/datasets/details.js';
import { DATASETS } from '../../sources/datasets/table.js';
import type { RunData } from '../../storage/runs/run-store.js';
import { hasSha256, writeIfChanged } from '../../storage/store/drafts.js';
import { TRACE_FILE } from './trace/file.js';
import { uploadObstacle } from './upload.js';

export const RESULTS_FOLDER = 'assay/results';

const NOTICE_OPENING =
  'The records here hold ids, scores and hashes. The traces beside them hold text from these datasets, under these terms.';

/** Why no commit identifies the code that a run measured, or null if one does. */
function treeObstacle({ provenance }: Plan): string | null {
  if (!provenance?.code.git_commit) return 'it did not start in a git repository with a commit';
  if (!provenance.code.git_dirty) return null;
  return `the tree had uncommitted changes (${provenance.dirtyPaths.join(', ')})`;
}

/** Warns, before anything is spent, of what will prevent a dataset run's record from being filed. */
export function filingWarnings(plan: Plan, env: NodeJS.ProcessEnv): string[] {
  const dataset = datasetDetailsOf(plan.source);
  if (!dataset) return [];

  const obstacles = [treeObstacle(plan), dataset.mode === 'full' ? uploadObstacle(env) : null];
  return known(obstacles).map(
    (obstacle) => `This run's record cannot be filed as things stood at its start: ${obstacle}.`,
  );
}

/**
 * Whether the code under test differs from the commit that the run started at. Backends and agents run from the
 * working tree, so an edit or a checkout during a run changes what is measured.
 */
export async function hasCodeChanged(root: string, { provenance }: Plan): Promise<boolean> {
  const commit = provenance?.code.git_commit;
  const folders = Object.entries(provenance?.trees ?? {}).flatMap(([folder, tree]) => (tree ? folder : []));
  if (!commit || folders.length === 0) return false;

  const paths = [...folders.map((folder) => `:(literal)${folder}`), `:(exclude)${RESULTS_FOLDER}`];
  // If git cannot tell, the code cannot be taken to be unchanged.
  const changed = await git(root, ['diff', '--name-only', commit, '--', ...paths]).catch(() => null);
  return changed !== '';
}

/** The reasons that a run's record cannot be filed, that is, copied into `assay/results`. Empty if it can. */
export function filingObstacles(
  { plan, state, rows }: RunData,
  record: RecordBody,
  isCodeChanged: boolean,
): string[] {
  if (!record.dataset) return ['only dataset runs are filed'];

  const hasUnfinishedCells = rows.some(
    (row) => isRedoneOnResume(row.outcome) || (row.judge_pending && plan.judge),
  );
  const obstacles = [
    treeObstacle(plan) ?? (isCodeChanged ? 'the code under test changed while it ran' : null),
    state.status === 'complete' ? null : `it is ${state.status}, not complete`,
    hasUnfinishedCells ? 'some cells are void or await the judge, which "assay resume" fixes' : null,
    record.usage.usage_complete ? null : 'the usage of some model calls is unknown',
  ];
  return known(obstacles);
}

/** Whether `folder` holds the record of another run that had the same id. */
export async function holdsAnotherRunsRecord(folder: string, record: RecordBody): Promise<boolean> {
  const file = join(folder, RECORD_FILE);
  return (
    existsSync(file) && objectOf(parseJson(await readFile(file, 'utf8'))).created_at !== record.created_at
  );
}

/** Copies a record, and its trace if that belongs beside it, from the run's folder into `folder`. */
export async function fileRecord(
  root: string,
  folder: string,
  runFolder: string,
  record: RunRecord,
): Promise<void> {
  const notices = [NOTICE_OPENING, ...DATASETS.map(({ notice }) => notice)];
  const trace = join(root, folder, TRACE_FILE);

  await mkdir(join(root, folder), { recursive: true });
  await writeIfChanged(join(root, RESULTS_FOLDER, 'NOTICE'), `${notices.join('\n\n')}\n`);
  if (record.trace.path === TRACE_FILE && !(await hasSha256(trace, record.trace.sha256)))
    await copyFile(join(runFolder, TRACE_FILE), trace);
  await writeIfChanged(join(root, folder, RECORD_FILE), formatRecord(record));
}
