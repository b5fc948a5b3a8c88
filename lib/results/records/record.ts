import { mapValues } from 'es-toolkit';
import { canonicalJson, sha256 } from '../../base/hash.js';
import { groupBy, known } from '../../base/lists.js';
import type { SystemConfig } from '../../domain/config.js';
import type { Plan } from '../../domain/plan.js';
import { RECORD_VERSION, type RecordBody, type System } from '../../domain/record.js';
import type { Row } from '../../domain/row.js';
import { ingestOf } from '../../runtime/backends/ingests.js';
import { datasetDetailsOf } from '../../sources/datasets/details.js';
import type { RunData, RunStore } from '../../storage/runs/run-store.js';
import { aggregationOf, aggregator } from '../analysis/aggregates.js';
import { groupCells } from '../analysis/cells.js';
import { metricsOf } from '../analysis/metrics.js';
import { usageOf } from './usage.js';

/** A top-level `version` in JSON or YAML. */
const SCHEMA_VERSION = /(?:^|[{,])\s*"?version"?\s*:\s*["']?([\w.-]{1,40})/m;

const hashOf = (value: unknown) => sha256(canonicalJson(value));

function systemOf({ provenance }: Plan, config: SystemConfig): System {
  const { code, chunking, schemaText } = config;
  const version = SCHEMA_VERSION.exec(schemaText ?? '')?.[1] ?? null;

  return {
    config_sha256: hashOf(config),
    code_tree: (code === undefined ? null : provenance?.trees[code]) ?? null,
    chunking: chunking ?? null,
    schema: schemaText === undefined ? null : { version, sha256: sha256(schemaText) },
  };
}

function modelsOf({ plan, rows }: RunData): RecordBody['models'] {
  return mapValues(plan.models, ({ provider }, name) => {
    const served = rows.flatMap((row) => [
      row.model === name ? row.model_served : null,
      plan.judge?.model === name ? row.judge_model_served : null,
    ]);
    return { provider: provider?.name ?? null, served_as: [...new Set(known(served))].sort() };
  });
}

function indexesOf(run: RunStore, { provenance }: Plan): Promise<RecordBody['indexes']> {
  const indexes = (provenance?.indexes ?? []).map(async ({ backend, subject, id, wasBuilt }) => ({
    backend,
    subject,
    cache_key: id,
    ingest_cache_hit: wasBuilt,
    ingest_usage: (await ingestOf(run.store, id))?.usage ?? null,
  }));
  return Promise.all(indexes);
}

function cellOf(row: Row): RecordBody['cells'][number] {
  const { cell, id, cls, outcome, score, metrics, cost_usd, wall_s } = row;
  return { cell, id, cls, outcome, score, metrics, llm_calls: row.model_calls, cost_usd, wall_s };
}

function scoresOf({ plan, rows }: RunData): Pick<RecordBody, 'aggregation' | 'groups' | 'cells'> {
  const groups = groupCells(plan, rows);
  const metrics = metricsOf(rows);
  const classes = Object.fromEntries(groupBy(plan.items, ({ cls }) => cls));

  return {
    aggregation: aggregationOf(plan).method,
    groups: groups.map((group) => {
      const { name, arm, agent, model } = group;
      const over = aggregator(plan, group, metrics);
      return { name, arm, agent, model, aggregate: over(plan.items), by_class: mapValues(classes, over) };
    }),
    cells: groups.flatMap(({ cells }) => cells.map(cellOf)),
  };
}

/**
 * Builds a run's record. Records are committed and must hold no dataset text, so fields are copied one by one: a
 * field that is later added to a plan or a row is not included by accident.
 */
export async function buildRecordBody(run: RunStore, data: RunData): Promise<RecordBody> {
  const { plan, state } = data;
  const { source, items, reps, seed, isolation } = plan;

  return {
    schema_version: RECORD_VERSION,
    run_id: plan.id,
    created_at: plan.createdAt,
    status: state.status,
    assay_version: plan.assayVersion,
    commit: plan.commit,
    code: plan.provenance?.code ?? null,
    source: {
      kind: source.kind,
      name: source.name,
      items_sha256: hashOf(items),
      question_ids_sha256: hashOf(items.map(({ id }) => id)),
      n_questions: items.length,
    },
    dataset: datasetDetailsOf(source),
    models: modelsOf(data),
    judge: plan.judge && { model: plan.judge.model, samples: plan.judge.samples },
    agents: mapValues(plan.agents, (agent) => ({
      ...systemOf(plan, agent),
      kind: agent.kind,
      version: agent.version,
    })),
    backends: mapValues(plan.backends, (backend) => ({
      ...systemOf(plan, backend),
      model: backend.model ?? null,
      code_hash: backend.codeHash ?? null,
    })),
    arms: mapValues(plan.arms, (arm) => ({
      config_sha256: hashOf(arm),
      tools: arm.tools,
      timeout_ms: arm.timeoutMs,
    })),
    config: { reps, seed, max_output_tokens: plan.maxOutputTokens, isolation },
    indexes: await indexesOf(run, plan),
    usage: usageOf(data),
    ...scoresOf(data),
  };
}
