import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { canonicalJson, sha256OfFiles } from '../../base/hash.js';
import { messageOf } from '../../base/input-error.js';
import { objectOf, parseJson } from '../../base/json.js';
import { hashOfRecord, RECORD_FILE, totalsSchema, type RunRecord } from '../../domain/record.js';
import type { Project } from '../../storage/project/project.js';
import { filedFolders, readRecord, recordFolders } from './read.js';
import { TRACE_FILE, traceTotals } from './trace/file.js';
import { hashOfUploaded } from './upload.js';

export interface RecordCheck {
  /** Relative to the repository's root. */
  folder: string;
  /** `unchecked` means that the record's own hash is right, but its trace was not available to check. */
  result: 'ok' | 'unchecked' | 'failed';
  detail: string | null;
}
type RecordFinding = Omit<RecordCheck, 'folder'>;

const VERIFIED: RecordFinding = { result: 'ok', detail: null };
const failed = (detail: string): RecordFinding => ({ result: 'failed', detail });
const unchecked = (detail: string): RecordFinding => ({ result: 'unchecked', detail });

async function checkTraceFile(file: string, record: RunRecord): Promise<RecordFinding> {
  if (!existsSync(file)) return failed(`${TRACE_FILE} is missing.`);
  if ((await sha256OfFiles([file])) !== record.trace.sha256) {
    return failed(`${TRACE_FILE} has changed: its SHA-256 is not the one in the record.`);
  }

  const agrees = canonicalJson(await traceTotals(file)) === canonicalJson(totalsSchema.parse(record.usage));
  return agrees ? VERIFIED : failed("the record's usage is not the sum of the trace's.");
}

/** A trace that is not beside its record is on Hugging Face, or only in the run's own folder. */
async function checkTraceStoredElsewhere(
  record: RunRecord,
  stateDir: string,
  env: NodeJS.ProcessEnv,
): Promise<RecordFinding> {
  const { path, repo, revision, sha256 } = record.trace;

  if (path && repo && revision && env.HF_TOKEN) {
    const found = await hashOfUploaded({ repo, revision, path }, env).catch((error: unknown) => {
      throw new Error(`its trace cannot be fetched from ${repo}: ${messageOf(error)}.`);
    });
    return found === sha256
      ? VERIFIED
      : failed(`its trace in ${repo} does not have the SHA-256 in the record.`);
  }

  const local = join(stateDir, 'runs', record.run_id, TRACE_FILE);
  if (existsSync(local) && (await sha256OfFiles([local])) === sha256) return checkTraceFile(local, record);
  return unchecked(
    repo
      ? `its trace is in ${repo}. Set HF_TOKEN to check it.`
      : "the dataset's terms keep its trace out of here.",
  );
}

/**
 * Verifies the records in `assay/results` and in the run folders: each record's hash, its trace's hash, and that the
 * two agree on usage.
 */
export async function checkRecords(
  { root, stateDir }: Project,
  env: NodeJS.ProcessEnv,
): Promise<RecordCheck[]> {
  const own = await recordFolders(join(stateDir, 'runs'));

  async function findingFor(folder: string): Promise<RecordFinding> {
    const file = join(folder, RECORD_FILE);
    const record = await readRecord(file);
    // Hash the raw JSON: parsing with the schema drops unknown fields, which would hide one that someone added.
    if (hashOfRecord(objectOf(parseJson(await readFile(file, 'utf8')))) !== record.record_sha256) {
      return failed(`${RECORD_FILE} has changed since it was written.`);
    }

    const isBeside = own.includes(folder) || record.trace.path === TRACE_FILE;
    return isBeside
      ? checkTraceFile(join(folder, TRACE_FILE), record)
      : checkTraceStoredElsewhere(record, stateDir, env);
  }

  const checks: RecordCheck[] = [];
  for (const folder of [...(await filedFolders(root)), ...own]) {
    const finding = await findingFor(folder).catch((error: unknown) => failed(messageOf(error)));
    checks.push({ folder: relative(root, folder), ...finding });
  }
  return checks;
}
