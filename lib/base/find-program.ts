import { delimiter, isAbsolute } from 'node:path';
import which from 'which';

/** Where `name` is on `PATH`. Relative entries are skipped, so that a repository cannot supply the program. */
export function findProgram(name: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return which.sync(name, { path: folders.join(delimiter) || '/', nothrow: true }) ?? undefined;
}
