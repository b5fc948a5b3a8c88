import { inputTokens } from '../models/usage.js';
import { assayVersion } from '../package/paths.js';
import type { LoadedItems } from '../plan/item.js';
import { PLAN_VERSION, planSchema, plannedCells, type Plan } from '../plan/plan.js';
import { loadSet } from '../questions/load.js';
import { InputError, messageOf } from '../spec/input-error.js';
import type { Project } from '../spec/project.js';
import { makeRow, type Row } from '../store/row.js';
import { RunStore } from '../store/run-store.js';
import { newRunId } from '../store/runs.js';
import { writeViews } from '../store/views.js';
import { readAnswers, type ImportedAnswer } from './answers-file.js';
import { graderFor } from './graders.js';

export interface ImportOptions {
  set?: string;
  /** A JSON Lines file. */
  answers: string;
  runId?: string;
}

function planFor(project: Project, id: string, set: LoadedItems, answers: ImportedAnswer[]): Plan {
  const groups = new Map<string, object>();
  for (const { arm, agent, model } of answers.map(({ identity }) => identity)) {
    groups.set(JSON.stringify([arm, agent, model]), { arm, agent, model, enforcement: null });
  }

  const { reference, predictions, margin } = project.config;
  const arms = [...new Set(answers.map(({ identity }) => identity.arm))];
  const plan = planSchema.parse({
    schema_version: PLAN_VERSION,
    id,
    createdAt: new Date().toISOString(),
    assayVersion: assayVersion(),
    source: { ...set.source, kind: 'answers' },
    items: set.items,
    groups: [...groups.values()],
    reps: answers.reduce((most, { identity }) => Math.max(most, identity.rep), 1),
    reference: arms.find((arm) => arm === reference) ?? arms[0],
    predictions: predictions.filter(({ a, b }) => arms.includes(a) && arms.includes(b)),
    margin,
  });

  const cells = plannedCells(plan);
  if (answers.length < cells) {
    plan.warnings.push(
      `The answers file covers ${answers.length} of ${cells} cells. The others are left out, not scored as 0.`,
    );
  }
  return plan;
}

function observed(given: ImportedAnswer): Partial<Row> {
  const { answer, usage, wall_ms: wallMs } = given;

  return {
    answer,
    num_turns: given.num_turns,
    cost_usd: given.cost_usd ?? given.total_cost_usd,
    wall_s: given.wall_s ?? (typeof wallMs === 'number' ? wallMs / 1000 : null),
    ...(usage && {
      usage,
      token_source: 'imported',
      in_tokens: inputTokens(usage),
      out_tokens: usage.output,
      total_tokens: inputTokens(usage) + usage.output,
    }),
  };
}

async function rowFor(plan: Plan, given: ImportedAnswer): Promise<Row> {
  const { identity, answer } = given;
  const fields = observed(given);
  const item = plan.items.find(({ id }) => id === identity.item);

  if (given.is_error) {
    return makeRow(plan, identity, 'api_error', {
      ...fields,
      error: 'The answers file marks it as an error.',
    });
  }
  if (!item || !answer?.trim())
    return makeRow(plan, identity, 'no_result', { ...fields, error: 'No answer.' });

  try {
    const submission = { item, answer, patch: null, transcript: [] };
    const grade = await graderFor(item).grade(submission, { judge: null, setFile: plan.source.file });
    return makeRow(plan, identity, grade.contamination ? 'contaminated' : 'ok', { ...fields, ...grade });
  } catch (error) {
    return makeRow(plan, identity, 'grader_error', { ...fields, error: messageOf(error) });
  }
}

/** Makes a finished run from answers that were produced elsewhere. It stores nothing unless every line is sound. */
export async function importAnswers(project: Project, options: ImportOptions): Promise<RunStore> {
  const run = new RunStore(project, options.runId ?? newRunId());
  const set = await loadSet(project, options.set);
  const answers = await readAnswers(options.answers, new Set(set.items.map(({ id }) => id)));
  const plan = planFor(project, run.id, set, answers);

  const rows: Row[] = [];
  for (const answer of answers) rows.push(await rowFor(plan, answer));

  if (!(await run.createPlan(plan))) {
    throw new InputError(
      `There is already a run "${run.id}". Choose another --run-id, or apply a mended key with "assay regrade ${run.id}".`,
    );
  }

  for (const row of rows) await run.rows.add(row);
  await run.setState('complete');
  await writeViews(run);
  return run;
}
