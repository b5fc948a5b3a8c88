import { existsSync } from 'node:fs';
import * as z from 'zod';
import { parseJsonDocument } from '../../../base/document.js';
import { InputError, messageOf } from '../../../base/input-error.js';
import { displayPath, MAX_FILE_MB, readTextFile } from '../../../base/text-file.js';
import { validate } from '../../../base/validate.js';

/** A name from a dataset that becomes one part of a path. */
export const nameSchema = z.string().regex(/^[^./\\\0][^/\\\0]*$/, 'this cannot name a file.');

/** Checks a value that came from `file`. */
export function checked<T>(value: unknown, schema: z.ZodType<T>, file: string, line?: number): T {
  return validate({ file: displayPath(file), value, lineOf: () => line }, schema);
}

export async function readJson<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  const text = await readTextFile(file, MAX_FILE_MB.data);

  try {
    return schema.parse(JSON.parse(text));
  } catch {
    // Parse again for the error message. This parser is far slower, but reports the line of each problem.
    return validate(parseJsonDocument(text, displayPath(file)), schema);
  }
}

export async function readJsonLines<T>(file: string, schema: z.ZodType<T>): Promise<T[]> {
  const lines = (await readTextFile(file, MAX_FILE_MB.data)).split('\n');

  return lines.flatMap((text, index) => {
    if (text.trim() === '') return [];

    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      // The parser's own message quotes the line, which some datasets' terms keep out of logs.
      const place = { file: displayPath(file), line: index + 1 };
      throw new InputError('this line is not JSON. The file may be cut off: fetch it again.', place);
    }
    return [checked(value, schema, file, index + 1)];
  });
}

export async function readParquet(file: string, columns?: string[]): Promise<unknown[]> {
  const place = { file: displayPath(file) };
  if (!existsSync(file)) throw new InputError('there is no such file. Check the path.', place);

  const { asyncBufferFromFile, parquetReadObjects } = await import('hyparquet');

  try {
    return await parquetReadObjects({ file: await asyncBufferFromFile(file), columns });
  } catch (error) {
    throw new InputError(`this is not a readable Parquet file (${messageOf(error)}). Fetch it again.`, place);
  }
}
