import { cellId } from '../../lib/domain/cell-id.js';
import type { Mode } from '../../lib/domain/dataset-details.js';
import { planSchema, type Plan } from '../../lib/domain/plan.js';
import { makeRow, type Row } from '../../lib/domain/row.js';
import type { Exchange, ModelCall } from '../../lib/domain/spending-account.js';
import { provenanceOf } from '../../lib/results/records/provenance.js';
import { readSpans, TRACE_FILE } from '../../lib/results/records/trace/file.js';
import { writeRecord } from '../../lib/results/records/write.js';
import { openProject } from '../../lib/storage/project/project.js';
import type { Spender } from '../../lib/storage/runs/ledger.js';
import { RunStore } from '../../lib/storage/runs/run-store.js';
import { legalbenchFiles } from './dataset-files.js';
import { load } from './datasets.js';
import { scratchFolder, scratchRepository, type Files } from './scratch.js';

export const USAGE = { input: 100, cacheRead: 20, cacheWrite: 3, output: 7 };

export async function spansIn(folder: string): Promise<Record<string, unknown>[]> {
  const spans: Record<string, unknown>[] = [];
  for await (const span of readSpans(`${folder}/${TRACE_FILE}`)) spans.push(span);
  return spans;
}

interface Options {
  root?: string;
  id?: string;
  dataset?: string;
  files?: Files;
  mode?: Mode;
  plan?: Partial<Plan>;
  /** What differs in the row of each item. */
  row?: (index: number) => Partial<Row>;
}

/** A complete dataset run, put straight into a repository's store. */
export async function storedDatasetRun(options: Options = {}) {
  const {
    root = scratchRepository({ 'README.md': 'Ours' }),
    dataset = 'legalbench-rag',
    mode = 'lite',
  } = options;
  const project = await openProject({ repo: root });
  const run = new RunStore(project, options.id ?? 'sample');
  const group = { arm: 'bm25', agent: 'api', model: 'small' };

  const draft = planSchema.parse({
    ...(await load(dataset, { data: scratchFolder(options.files ?? legalbenchFiles()), mode })),
    ...{ schema_version: 1, id: run.id, createdAt: new Date().toISOString(), assayVersion: '0.1.0' },
    ...{ groups: [{ ...group, enforcement: null }], reps: 1, reference: 'bm25' },
    ...options.plan,
  });
  const plan = { ...draft, provenance: await provenanceOf(project, draft) };
  await run.createPlan(plan);
  await run.ledger.setCap(1e9);

  for (const [index, { id: item }] of plan.items.entries()) {
    const fields = {
      answer: 'An answer',
      score: 1,
      token_source: 'gateway' as const,
      ...options.row?.(index),
    };
    await run.rows.add(makeRow(plan, { ...group, item, rep: 1 }, fields.outcome ?? 'ok', fields));
  }
  await run.setState('complete');

  const cell = cellId({ ...group, item: plan.items[0]?.id ?? '', rep: 1 });
  const reserve = async (purpose: Spender['purpose'] = 'agent') =>
    (await run.ledger.reserve(5000, { cell, attempt: 1, purpose, model: 'small', holder: 'test' })) ?? 0;

  return {
    project,
    run,
    reserve,
    write: async (env: NodeJS.ProcessEnv = {}) => writeRecord(run, await run.read(), root, env),

    addCall: async (exchange: Exchange, fields: Partial<ModelCall> = {}, purpose?: Spender['purpose']) => {
      const call: ModelCall = {
        ...{ model: 'small', api: 'anthropic', startedAt: Date.now(), durationMs: 5, retry: 0, status: 200 },
        ...{ error: null, modelServed: null, usage: USAGE, cost: 1234, toolsOffered: [], toolsCalled: [] },
        truncated: false,
        ...fields,
      };
      const number = await reserve(purpose);
      await run.callWriter().save(number, call, exchange);
      await run.ledger.settle(number, call.cost, call.usage);
    },
  };
}
