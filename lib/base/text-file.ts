import { readFile, stat } from 'node:fs/promises';
import { isAbsolute, relative } from 'node:path';
import { codeOf, InputError, messageOf } from './input-error.js';

export const MAX_FILE_BYTES = 256 * 1024 * 1024;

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

async function readBytes(file: string): Promise<Buffer> {
  try {
    if ((await stat(file)).size <= MAX_FILE_BYTES) return await readFile(file);
  } catch (error) {
    const reason = codeOf(error) === 'ENOENT' ? 'there is no such file. Check the path.' : messageOf(error);
    throw new InputError(reason, { file: displayPath(file) });
  }
  throw new InputError('the file is over the limit of 256 MB. Split it.', { file: displayPath(file) });
}

/** Reads a file as an editor saved it: UTF-8 or UTF-16, with any byte-order mark and line ends. */
export async function readTextFile(file: string): Promise<string> {
  const bytes = await readBytes(file);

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
