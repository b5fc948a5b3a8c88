import * as z from 'zod';
import { canonicalJson, sha256 } from '../base/hash.js';
import { datasetDetailsSchema } from './dataset-details.js';
import { outcomes } from './outcome.js';
import { codeSchema } from './provenance.js';

export const RECORD_VERSION = 1;
export const RECORD_FILE = 'record.json';

const maybeText = z.string().nullable();
const maybeNumber = z.number().nullable();
const byName = <T extends z.ZodType>(value: T) => z.record(z.string(), value);

export const totalsSchema = z.object({
  llm_calls: z.number(),
  input_tokens: z.number(),
  output_tokens: z.number(),
  cost_usd: z.number(),
});
export type Totals = z.infer<typeof totalsSchema>;

const figuresSchema = byName(z.object({ mean: z.number(), n: z.number() }));

/** What a backend or an agent was given, by hash where it could hold text or a credential. */
const systemSchema = z.object({
  config_sha256: z.string(),
  code_tree: maybeText,
  chunking: byName(z.unknown()).nullable(),
  schema: z.object({ version: maybeText, sha256: z.string() }).nullable(),
});
export type System = z.infer<typeof systemSchema>;

/** Ids, scores and hashes. No field holds a question, an answer, an error message or any of a source's text. */
export const recordSchema = z.object({
  schema_version: z.literal(RECORD_VERSION, { error: 'another release wrote this record. Upgrade Assay.' }),
  run_id: z.string(),
  created_at: z.string(),
  status: z.string(),
  assay_version: z.string(),
  /** The commit that the items are about. */
  commit: maybeText,
  /** Null for answers made elsewhere. */
  code: codeSchema.nullable(),
  /** A `code` folder differed from `git_commit` when the run last did any work. */
  code_changed: z.boolean(),
  source: z.object({
    kind: z.string(),
    name: z.string(),
    items_sha256: z.string(),
    question_ids_sha256: z.string(),
    n_questions: z.number(),
  }),
  dataset: datasetDetailsSchema.nullable(),
  models: byName(z.object({ provider: maybeText, served_as: z.array(z.string()) })),
  judge: z.object({ model: z.string(), samples: z.number() }).nullable(),
  agents: byName(systemSchema.extend({ kind: z.string(), version: maybeText })),
  backends: byName(systemSchema.extend({ model: maybeText, code_hash: maybeText })),
  arms: byName(z.object({ config_sha256: z.string(), tools: z.array(z.string()), timeout_ms: z.number() })),
  config: z.object({
    reps: z.number(),
    seed: z.number(),
    max_output_tokens: z.number(),
    isolation: maybeText,
  }),
  indexes: z.array(
    z.object({
      backend: z.string(),
      subject: z.string(),
      cache_key: z.string(),
      ingest_cache_hit: z.boolean(),
      /** What the index cost to build, even if an earlier run built it. */
      ingest_usage: totalsSchema.nullable(),
    }),
  ),
  usage: totalsSchema.extend({
    by_purpose: byName(totalsSchema),
    cap_usd: maybeNumber,
    usage_complete: z.boolean(),
    wall_seconds: z.number(),
  }),
  /** How `aggregate` sums a metric over items. */
  aggregation: z.string(),
  groups: z.array(
    z.object({
      name: z.string(),
      arm: z.string(),
      agent: z.string(),
      model: z.string(),
      aggregate: figuresSchema,
      by_class: byName(figuresSchema),
    }),
  ),
  cells: z.array(
    z.object({
      cell: z.string(),
      id: z.string(),
      cls: z.string(),
      outcome: z.enum(outcomes),
      score: maybeNumber,
      metrics: byName(z.number()),
      llm_calls: maybeNumber,
      cost_usd: maybeNumber,
      wall_s: maybeNumber,
    }),
  ),
  trace: z.object({
    /** Relative to the record's folder, or to `repo`. Null when the dataset's licence forbids filing the trace. */
    path: maybeText,
    sha256: z.string(),
    repo: maybeText,
    revision: maybeText,
    /** The result of sending the trace to an OTLP endpoint; null when none is configured. */
    export: z.object({ error: maybeText }).nullable(),
  }),
  /** The folder that the record is filed in, relative to the repository, or the reasons why it is not filed. */
  filing: z.object({ folder: maybeText, reasons: z.array(z.string()) }),
  /** The hash of all the other fields. */
  record_sha256: z.string(),
});
export type RunRecord = z.infer<typeof recordSchema>;

/** The part of a record that follows from the run alone. */
export type RecordBody = Omit<RunRecord, 'code_changed' | 'trace' | 'filing' | 'record_sha256'>;

export function hashOfRecord(record: object): string {
  return sha256(canonicalJson({ ...record, record_sha256: undefined }));
}

export function formatRecord(record: RunRecord): string {
  return `${JSON.stringify(JSON.parse(canonicalJson(record)), null, 2)}\n`;
}
