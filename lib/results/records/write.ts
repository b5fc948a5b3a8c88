import { join } from 'node:path';
import { canonicalJson } from '../../base/hash.js';
import { messageOf } from '../../base/input-error.js';
import {
  formatRecord,
  hashOfRecord,
  RECORD_FILE,
  type RecordBody,
  type RunRecord,
} from '../../domain/record.js';
import type { RunData, RunStore } from '../../storage/runs/run-store.js';
import { hasSha256, writeIfChanged } from '../../storage/store/drafts.js';
import {
  fileRecord,
  filingObstacles,
  hasCodeChanged,
  holdsAnotherRunsRecord,
  RESULTS_FOLDER,
} from './filing.js';
import { readRecord } from './read.js';
import { buildRecordBody } from './record.js';
import { exportTrace } from './trace/export.js';
import { TRACE_FILE } from './trace/file.js';
import { readIndex } from './trace/sources.js';
import { writeTrace } from './trace/write.js';
import { isAboutUpload, UPLOAD_FAILED, uploadObstacle, uploadTrace } from './upload.js';

type Trace = RunRecord['trace'];

/**
 * Returns where the trace of a filed record is kept, after uploading it for a full run, or a string that says why it
 * cannot be placed. `sent` is the earlier record's entry for the same trace, which prevents a second upload.
 */
async function placeTrace(
  run: RunStore,
  { dataset }: RecordBody,
  sent: Trace | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Partial<Trace> | string> {
  if (dataset?.mode === 'lite') return { path: dataset.restricted ? null : TRACE_FILE };
  if (sent?.revision) return { path: sent.path, repo: sent.repo, revision: sent.revision };

  const upload = () => uploadTrace(join(run.folder, TRACE_FILE), `runs/${run.id}/${TRACE_FILE}`, env);
  return uploadObstacle(env) ?? upload().catch((error: unknown) => `${UPLOAD_FAILED}: ${messageOf(error)}`);
}

/**
 * The hash of a trace that an earlier release wrote, while the run is as it was then. Written again, it would have
 * its spans in another order, and so another hash than the one that was filed or uploaded.
 */
async function hashOfOlderTrace(run: RunStore, earlier: RunRecord | null, body: RecordBody) {
  const workOf = ({ cells, usage }: RecordBody) => canonicalJson([cells, usage.by_purpose]);
  if (!earlier || (await readIndex(run)) || workOf(earlier) !== workOf(body)) return null;

  const { sha256 } = earlier.trace;
  return (await hasSha256(join(run.folder, TRACE_FILE), sha256)) ? sha256 : null;
}

/**
 * Writes a run's trace and record, and files them if they qualify. Calling it again repeats only what failed:
 * a trace that is unchanged is not sent anywhere twice.
 */
export async function writeRecord(
  run: RunStore,
  data: RunData,
  root: string,
  env = process.env,
): Promise<RunRecord> {
  const recordFile = join(run.folder, RECORD_FILE);
  const body = await buildRecordBody(run, data);
  const earlier = await readRecord(recordFile).catch(() => null);
  const sha256 = (await hashOfOlderTrace(run, earlier, body)) ?? (await writeTrace(run, data));

  const sent = earlier?.trace.sha256 === sha256 ? earlier.trace : undefined;
  const exported =
    sent?.export?.error === null ? sent.export : await exportTrace(join(run.folder, TRACE_FILE));
  const trace: Trace = { path: TRACE_FILE, sha256, repo: null, revision: null, export: exported };

  const folder = `${RESULTS_FOLDER}/${body.dataset?.mode ?? ''}/${run.id}`;
  const isCodeChanged = earlier && sent ? earlier.code_changed : await hasCodeChanged(root, data.plan);
  const reasons = filingObstacles(data, body, isCodeChanged);
  if (reasons.length === 0 && (await holdsAnotherRunsRecord(join(root, folder), body))) {
    reasons.push(`${folder} holds the record of another run`);
  }
  if (reasons.length === 0) {
    const placed = await placeTrace(run, body, sent, env);
    if (typeof placed === 'string') reasons.push(placed);
    else Object.assign(trace, placed);
  }

  const unsealed = {
    ...body,
    code_changed: isCodeChanged,
    trace,
    filing: { folder: reasons.length === 0 ? folder : null, reasons },
  };
  const record = { ...unsealed, record_sha256: hashOfRecord(unsealed) };
  if (reasons.length === 0) await fileRecord(root, folder, run.folder, record);
  await writeIfChanged(recordFile, formatRecord(record));
  return record;
}

/** Messages for the user: where the record was filed or why it was not, and whether the trace's export failed. */
export function recordNotes({ run_id: id, dataset, filing, trace }: RunRecord): string[] {
  const again = `"assay records --file ${id}" tries again.`;
  const notes = trace.export?.error
    ? [`The trace did not reach the OTLP endpoint: ${trace.export.error}. ${again}`]
    : [];
  if (!dataset) return notes;

  if (filing.folder === null) {
    const canRepeat = filing.reasons.some(isAboutUpload);
    return [
      ...notes,
      `The record is not filed: ${filing.reasons.join('; ')}.${canRepeat ? ` ${again}` : ''}`,
    ];
  }
  const withheld = trace.path === null ? " Its trace stays in .assay, as the dataset's terms require." : '';
  return [...notes, `Filed the record in ${filing.folder}.${withheld}`];
}
