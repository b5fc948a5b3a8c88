import { availableParallelism } from 'node:os';
import { uniq, uniqBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { InputError } from '../../base/input-error.js';
import { allFinished } from '../../base/lists.js';
import { lookalikeWarnings } from '../../base/misspelling.js';
import { assayVersion } from '../../base/package-paths.js';
import { cellId } from '../../domain/cell-id.js';
import type { LoadedItems } from '../../domain/item.js';
import { groupKey } from '../../domain/pairs.js';
import { PLAN_VERSION, plannedCells, planSchema, type Plan } from '../../domain/plan.js';
import { makeRow, type Row } from '../../domain/row.js';
import { checkCellCount } from '../../domain/run-options.js';
import { writeOutputs } from '../../engine/cell/finish.js';
import { gradeSubmission } from '../../engine/cell/grading.js';
import { openRun, type OpenRun } from '../../engine/cell/open-run.js';
import { gradedFields } from '../../engine/cell/rows.js';
import { tokensOf } from '../../engine/cell/tokens.js';
import { itemWarnings } from '../../engine/planner/select-items.js';
import { withoutThoughts } from '../../runtime/models/thoughts.js';
import { importedAnswerSource } from '../../sources/questions/source.js';
import type { Project } from '../../storage/project/project.js';
import { RunStore } from '../../storage/runs/run-store.js';
import { newRunId } from '../../storage/runs/runs.js';
import { readAnswers, type ImportedAnswer } from './answers-file.js';

export interface ImportOptions {
  set?: string;
  /** A JSON Lines file. */
  answers: string;
  runId?: string;
}

function planFor(project: Project, id: string, set: LoadedItems, answers: ImportedAnswer[]): Plan {
  const { reference, predictions, margin } = project.config;
  const cells = answers.map(({ identity }) => identity);
  const arms = uniq(cells.map(({ arm }) => arm));

  const plan = planSchema.parse({
    schema_version: PLAN_VERSION,
    id,
    createdAt: new Date().toISOString(),
    assayVersion: assayVersion(),
    source: set.source,
    items: set.items,
    groups: uniqBy(cells, groupKey).map(({ arm, agent, model }) => ({
      arm,
      agent,
      model,
      enforcement: null,
    })),
    reps: cells.reduce((most, { rep }) => Math.max(most, rep), 1),
    reference: arms.find((arm) => arm === reference) ?? arms[0],
    predictions: predictions.filter(({ a, b }) => arms.includes(a) && arms.includes(b)),
    margin,
    warnings: [...itemWarnings(importedAnswerSource, set.items), ...lookalikeWarnings(arms, 'arm')],
  });

  const planned = plannedCells(plan);
  checkCellCount(planned);
  if (answers.length < planned) {
    plan.warnings.push(
      `The answers file covers ${answers.length} of ${planned} cells. The others are left out, not scored as 0.`,
    );
  }
  return plan;
}

function observed(given: ImportedAnswer): Partial<Row> {
  const { usage = null, wall_ms: wallMs } = given;
  const seen = { usage, token_source: usage ? 'imported' : 'unmeasured', model_calls: null } as const;

  return {
    num_turns: given.num_turns,
    cost_usd: given.cost_usd ?? given.total_cost_usd,
    wall_s: given.wall_s ?? (typeof wallMs === 'number' ? wallMs / 1000 : null),
    ...seen,
    ...tokensOf(seen, { tokens: null, note: 'Answers made elsewhere have no baseline.' }),
  };
}

async function rowFor(open: OpenRun, given: ImportedAnswer): Promise<Row> {
  const { identity } = given;
  const answer = given.answer && withoutThoughts(given.answer);
  const item = open.items.get(identity.item);
  const row = (ending: Partial<Row> & Pick<Row, 'outcome'>) =>
    makeRow(open.plan, identity, ending.outcome, { ...observed(given), answer, ...ending });

  if (given.is_error) return row({ outcome: 'api_error', error: 'The answers file marks it as an error.' });
  if (!item || !answer?.trim()) return row({ outcome: 'no_result', error: 'The answer is empty.' });

  const cell = { ...open, id: cellId(identity), item, signal: new AbortController().signal };
  return row(gradedFields(await gradeSubmission(cell, 1, { item, answer, patch: null, transcript: [] })));
}

/** Makes a finished run from answers that were produced elsewhere. It stores nothing unless every line is sound. */
export async function importAnswers(project: Project, options: ImportOptions): Promise<RunStore> {
  const run = new RunStore(project, options.runId ?? newRunId());
  const set = await importedAnswerSource.load(project, { set: options.set });
  const answers = await readAnswers(options.answers, new Set(set.items.map(({ id }) => id)));
  const plan = planFor(project, run.id, set, answers);

  const open = await openRun(run, project.root, plan);
  const limit = pLimit(availableParallelism());
  const rows = await allFinished(answers.map((answer) => limit(rowFor, open, answer)));

  if (!(await run.createPlan(plan))) {
    throw new InputError(
      `There is already a run "${run.id}". Choose another --run-id, or apply a corrected key with "assay regrade ${run.id}".`,
    );
  }

  for (const row of rows) await run.rows.add(row);
  await run.setState('complete');
  await writeOutputs(run, project.root);
  return run;
}
