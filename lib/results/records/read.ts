import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { MODES } from '../../domain/dataset-details.js';
import { RECORD_FILE, recordSchema, type RunRecord } from '../../domain/record.js';
import { readJson } from '../../sources/datasets/files/read.js';
import { RESULTS_FOLDER } from './filing.js';
import { TRACE_FILE } from './trace/file.js';

export function readRecord(file: string): Promise<RunRecord> {
  return readJson(file, recordSchema);
}

/** The folders under `parent` that hold a record or a trace. */
export async function recordFolders(parent: string): Promise<string[]> {
  const folders = existsSync(parent) ? (await readdir(parent)).sort().map((name) => join(parent, name)) : [];
  return folders.filter((folder) => [RECORD_FILE, TRACE_FILE].some((name) => existsSync(join(folder, name))));
}

export async function filedFolders(root: string): Promise<string[]> {
  return (await Promise.all(MODES.map((mode) => recordFolders(join(root, RESULTS_FOLDER, mode))))).flat();
}
