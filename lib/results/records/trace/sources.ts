import { createHash } from 'node:crypto';
import { open, readFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import { parseJson } from '../../../base/json.js';
import type { RunStore } from '../../../storage/runs/run-store.js';
import { TRACE_FILE } from './file.js';
import { partInfoSchema, type PartInfo } from './parts.js';

/**
 * Where a part that was written before can be found: in the run's last trace, or in a file of its own until a trace
 * has it. Both are caches. Whatever is missing or damaged in them is made again from the store.
 */

export const PARTS_FOLDER = 'trace-parts';
const READ_BYTES = 1024 * 1024;

/** A written part's place in an open file. */
export interface PartSource {
  file: FileHandle;
  offset: number;
  info: PartInfo;
}

const indexSchema = z.object({
  schema_version: z.literal(1),
  /** Of the trace that this describes. */
  sha256: z.string(),
  /** A hash of all that the trace was made from. */
  inputs: z.string(),
  parts: z.array(partInfoSchema.extend({ offset: z.number() })),
});
export type TraceIndex = z.infer<typeof indexSchema>;

/** A part's own file ends with this, as JSON, and then with the length of that JSON in four bytes. */
const trailerSchema = partInfoSchema.extend({ schema_version: z.literal(1), crc32: z.number() });

export const indexPath = (run: RunStore) => join(run.folder, 'trace-index.json');
export const partsFolder = (run: RunStore) => join(run.folder, PARTS_FOLDER);
export const partPath = (run: RunStore, key: string) => join(partsFolder(run), key);

export async function* readRange(file: FileHandle, offset: number, bytes: number): AsyncGenerator<Buffer> {
  for (let done = 0; done < bytes;) {
    const buffer = Buffer.allocUnsafe(Math.min(READ_BYTES, bytes - done));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, offset + done);
    if (bytesRead === 0) throw new Error('A file of the trace was cut short while it was being read.');
    done += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

async function hashOfStart(file: FileHandle, bytes: number): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of readRange(file, 0, bytes)) hash.update(chunk);
  return hash.digest('hex');
}

async function checksumOfStart(file: FileHandle, bytes: number): Promise<number> {
  let checksum = 0;
  for await (const chunk of readRange(file, 0, bytes)) checksum = crc32(chunk, checksum);
  return checksum;
}

export async function readIndex(run: RunStore): Promise<TraceIndex | null> {
  const text = await readFile(indexPath(run), 'utf8').catch(() => '');
  return indexSchema.safeParse(parseJson(text)).data ?? null;
}

/** The run's trace with its hash. It is held open, since another process may replace it. The caller closes it. */
export async function openTrace(run: RunStore): Promise<{ file: FileHandle; sha256: string } | null> {
  const file = await open(join(run.folder, TRACE_FILE)).catch(() => null);
  return file && { file, sha256: await hashOfStart(file, (await file.stat()).size) };
}

export function trailerOf(info: PartInfo, checksum: number): Buffer {
  const json = Buffer.from(JSON.stringify({ schema_version: 1, ...info, crc32: checksum }));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(json.length);
  return Buffer.concat([json, length]);
}

async function checkedInfo(file: FileHandle): Promise<PartInfo | null> {
  const end = (await file.stat()).size - 4;
  const length = (await file.read(Buffer.alloc(4), 0, 4, Math.max(end, 0))).buffer.readUInt32BE();
  if (length > end) return null;

  const { buffer } = await file.read(Buffer.alloc(length), 0, length, end - length);
  const trailer = trailerSchema.safeParse(parseJson(buffer.toString())).data;
  const isWhole =
    trailer?.bytes === end - length && trailer.crc32 === (await checksumOfStart(file, trailer.bytes));
  return isWhole ? partInfoSchema.parse(trailer) : null;
}

/** A part's own file, if it is there and whole. The caller closes it. */
export async function openPartFile(run: RunStore, key: string): Promise<PartSource | null> {
  const file = await open(partPath(run, key)).catch(() => null);
  if (!file) return null;

  const info = await checkedInfo(file).catch(() => null);
  if (!info) await file.close();
  return info && { file, offset: 0, info };
}
