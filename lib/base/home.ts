import { accessSync, constants, lstatSync, mkdirSync } from 'node:fs';
import { homedir, tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { InputError } from './input-error.js';

/** A lasting folder of this account's among the temporary files. Anyone could have made it first, so it is checked. */
function temporaryHome(): string {
  const uid = process.getuid?.() ?? 0;
  const folder = join(tmpdir(), `assay-home-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });

  const found = lstatSync(folder);
  if (found.isDirectory() && found.uid === uid) return folder;
  throw new InputError(
    `This account has no home, and ${folder} is another's. Set HOME to a folder of your own.`,
  );
}

/** The user's home. An empty `HOME` counts as unset. A user id with no line in /etc/passwd then gets a temporary one. */
export function homeOf(env: NodeJS.ProcessEnv): string {
  try {
    return env.HOME || homedir() || userInfo().homedir;
  } catch {
    return temporaryHome();
  }
}

/** A home that can be written. Containers give `/` to a user id with no line in /etc/passwd. */
export function writableHome(): string {
  const home = homeOf(process.env);

  try {
    mkdirSync(join(home, '.cache'), { recursive: true, mode: 0o700 });
    accessSync(join(home, '.cache'), constants.W_OK);
    return home;
  } catch {
    return temporaryHome();
  }
}
