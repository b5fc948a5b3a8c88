import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isAbsolute, relative } from 'node:path';
import { codeOf, InputError, messageOf } from './input-error.js';

export const MEGABYTE = 1024 * 1024;

/** The largest file of each kind, in megabytes. Each is what can be read, checked and used in 2 GB of memory. */
export const MAX_FILE_MB = { document: 16, yaml: 4, answers: 128, data: 256 } as const;

/** A path as messages show it: relative to the current folder when it lies below it. */
export function displayPath(file: string): string {
  const below = relative(process.cwd(), file);
  return below === '' || below.startsWith('..') || isAbsolute(below) ? file : below;
}

function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  if (bytes[0] !== 0 && bytes[1] === 0) return 'utf-16le';
  if (bytes[0] === 0 && bytes[1] !== 0) return 'utf-16be';
  return 'utf-8';
}

/** Null when there are more than `limit`. A pipe has no size, so the reading itself stops there too. */
async function bytesWithin(file: string, limit: number): Promise<Buffer | null> {
  if ((await stat(file)).size > limit) return null;

  const chunks = (await createReadStream(file, { end: limit }).toArray()) as Buffer[];
  const bytes = Buffer.concat(chunks);
  return bytes.length > limit ? null : bytes;
}

async function readBytes(file: string, limitMb: number): Promise<Buffer> {
  try {
    const bytes = await bytesWithin(file, limitMb * MEGABYTE);
    if (bytes) return bytes;
  } catch (error) {
    const reason = codeOf(error) === 'ENOENT' ? 'there is no such file. Check the path.' : messageOf(error);
    throw new InputError(reason, { file: displayPath(file) });
  }
  throw new InputError(`the file is over the limit of ${limitMb} MB. Split it.`, { file: displayPath(file) });
}

/** Reads a file as an editor saved it: UTF-8 or UTF-16, with any byte-order mark and line ends. */
export async function readTextFile(file: string, limitMb: number = MAX_FILE_MB.document): Promise<string> {
  const bytes = await readBytes(file, limitMb);

  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    const line = bytes.toString('utf8').split('\uFFFD')[0]?.split('\n').length;
    throw new InputError('this is not UTF-8 or UTF-16 text. Save the file as UTF-8.', {
      file: displayPath(file),
      line,
    });
  }
}
