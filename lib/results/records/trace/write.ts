import { createHash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunData, RunStore } from '../../../storage/runs/run-store.js';
import { writeIfChanged, writeInPieces } from '../../../storage/store/drafts.js';
import { TRACE_FILE } from './file.js';
import { Joiner } from './joiner.js';
import { buildPart, isCurrent, partsOf, writeSpans, type Part } from './parts.js';
import {
  indexPath,
  openPartFile,
  openTrace,
  partPath,
  partsFolder,
  readIndex,
  type PartSource,
  type TraceIndex,
} from './sources.js';
import { cellSpans, type Period } from './spans.js';

function inputsOf(data: RunData, parts: Part[]): string {
  const hash = createHash('sha256');
  for (const { key } of parts) hash.update(key);
  for (const span of cellSpans(data, [])) hash.update(JSON.stringify(span));
  return hash.digest('hex');
}

async function addPart(run: RunStore, joiner: Joiner, part: Part, inLastTrace: PartSource | undefined) {
  if (inLastTrace) return joiner.copy(inLastTrace);

  const prepared = await openPartFile(run, part.key);
  try {
    if (!prepared || !(await isCurrent(run, prepared.info)))
      return await joiner.add((sink) => buildPart(run, part, sink));

    // Removed at once, so that the disk never holds the whole trace twice.
    await rm(partPath(run, part.key), { force: true });
    return await joiner.copy(prepared);
  } finally {
    await prepared?.file.close();
  }
}

function joinParts(run: RunStore, data: RunData, parts: Part[], kept: Map<string, PartSource>) {
  return writeInPieces(join(run.folder, TRACE_FILE), async (draft) => {
    const joiner = new Joiner(data.plan, draft);
    const placed: TraceIndex['parts'] = [];
    const periods: [string, Period][] = [];

    await joiner.open();
    for (const part of parts) {
      const info = await addPart(run, joiner, part, kept.get(part.key));
      placed.push(info);
      periods.push([part.cell, info]);
    }
    // A cell's own span has its outcome and score, which a retry or a regrade changes, so it is in no part.
    await joiner.add((sink) => writeSpans(data.plan, cellSpans(data, periods), sink));

    return { sha256: await joiner.close(), parts: placed };
  });
}

/**
 * Brings the trace in the run's folder up to date, and gives its SHA-256. The same data give the same bytes. Parts
 * that were written before are copied, and a trace that is up to date is left untouched.
 */
export async function writeTrace(run: RunStore, data: RunData): Promise<string> {
  const parts = partsOf(data.plan, data.spend);
  const inputs = inputsOf(data, parts);
  const index = await readIndex(run);
  const last = index && (await openTrace(run));

  try {
    const kept = new Map<string, PartSource>();
    if (last && last.sha256 === index.sha256) {
      for (const { offset, ...info } of index.parts) {
        if (await isCurrent(run, info)) kept.set(info.key, { file: last.file, offset, info });
      }
      if (index.inputs === inputs && kept.size === parts.length) return last.sha256;
    }

    const written = await joinParts(run, data, parts, kept);
    await writeIfChanged(indexPath(run), JSON.stringify({ schema_version: 1, inputs, ...written }));
    // A cell that is still running may be writing here, and nothing is lost if it is.
    await rm(partsFolder(run), { recursive: true, force: true }).catch(() => undefined);
    return written.sha256;
  } finally {
    await last?.file.close();
  }
}
