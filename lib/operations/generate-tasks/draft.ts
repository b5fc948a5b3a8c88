import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { SPEC_SUFFIX, type SpecFields } from '../../sources/tasks/spec.js';

/** A task before it is a file. */
export interface Draft {
  fields: Partial<SpecFields>;
  body: string;
}

/** Writes a spec whole or not at all, and gives its path. */
export async function writeSpec(folder: string, name: string, { fields, body }: Draft): Promise<string> {
  const path = join(folder, name + SPEC_SUFFIX);
  const partial = join(folder, `.${name}.partial`);

  await mkdir(folder, { recursive: true });
  await writeFile(partial, `---\n${stringify(fields, { lineWidth: 0, blockQuote: false })}---\n\n${body}\n`);
  await rename(partial, path);
  return path;
}
