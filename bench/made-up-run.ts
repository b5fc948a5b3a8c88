import { attemptSchema, type Attempt } from '../lib/domain/attempt.js';
import { planSchema, type Plan } from '../lib/domain/plan.js';
import { makeRow, type Row } from '../lib/domain/row.js';
import { randomWords } from '../lib/results/analysis/statistics/random.js';
import { questionGrader } from '../lib/sources/questions/grader.js';
import { RunStore, type RunData } from '../lib/storage/runs/run-store.js';
import { folderStore } from '../lib/storage/store/folder-store.js';

/** A score, a row's own fields, or nothing for a cell that never ran. */
export type MadeUpCell = number | Partial<Row> | undefined;

export interface MadeUpRun {
  items: number;
  /** What each arm does on an item, counted from 0. The first arm is the reference. */
  arms: Record<string, (item: number, rep: number) => MadeUpCell>;
  plan?: Partial<Plan>;
  item?: (index: number) => Partial<Plan['items'][number]>;
}

const CREATED_AT = '2026-01-01T00:00:00.000Z';

/** Seeded numbers from 0 up to 1. */
export function uniform(seed: number): () => number {
  const next = randomWords(Math.imul(seed, 0x2545f491));
  return () => next() / 2 ** 32;
}

export function madeUpPlan({ items, arms, plan, item }: MadeUpRun): Plan {
  return planSchema.parse({
    schema_version: 1,
    id: 'trial',
    createdAt: CREATED_AT,
    assayVersion: '0.0.0',
    source: { kind: 'set', name: 'core' },
    items: Array.from({ length: items }, (_, index) => ({
      id: `Q${index}`,
      cls: 'lookup',
      prompt: `Question ${index}?`,
      subject: 'repository',
      produces: 'answer',
      grader: 'question',
      key: null,
      ...item?.(index),
    })),
    groups: Object.keys(arms).map((arm) => ({ arm, agent: 'api', model: 'small', enforcement: null })),
    reps: 1,
    reference: Object.keys(arms)[0],
    ...plan,
  });
}

/** A run whose results are given, for tests and measurements of what is said about it. */
export function madeUpRun(run: MadeUpRun): RunData {
  const plan = madeUpPlan(run);
  const rows: Row[] = [];

  for (let rep = 1; rep <= plan.reps; rep++) {
    plan.items.forEach(({ id }, index) => {
      for (const { arm, agent, model } of plan.groups) {
        const cell = run.arms[arm]?.(index, rep);
        if (cell === undefined) continue;

        const fields: Partial<Row> = {
          tool_audit: 'audited',
          grader_version: questionGrader.version,
          ...(typeof cell === 'number' ? { score: cell } : cell),
        };
        rows.push(makeRow(plan, { item: id, arm, agent, model, rep }, fields.outcome ?? 'ok', fields));
      }
    });
  }
  return {
    plan,
    rows,
    spend: [],
    capUsd: null,
    state: { schema_version: 1, status: 'complete', reason: null, at: CREATED_AT },
  };
}

/** Puts a run into the folder store at `stateDir`, with an attempt for each cell if `attemptOf` is given. */
export async function storeRun(stateDir: string, data: RunData, attemptOf?: (row: Row) => Partial<Attempt>) {
  const run = new RunStore({ store: folderStore(stateDir), stateDir }, data.plan.id);
  await run.createPlan(data.plan);
  await run.setState(data.state.status);

  for (const row of data.rows) {
    const attempt = { attempt: 1, outcome: row.outcome, error: null, wall_s: null, cost_usd: null };
    await run.rows.add(attemptOf ? { ...row, attempts: [attempt] } : row);
    if (attemptOf)
      await run.endAttempt(
        row.cell,
        attemptSchema.parse({ schema_version: 1, ...attempt, ...attemptOf(row) }),
      );
  }
  return run;
}
