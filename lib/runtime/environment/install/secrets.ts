import { existsSync } from 'node:fs';
import { chmod, readFile, stat, writeFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { filterAsync, uniq } from 'es-toolkit';
import { captured } from '../../../base/lists.js';
import { shortListOf } from '../../../base/wording.js';
import { toRaw } from '../../sandbox/work/tree.js';
import { filesHolding } from './search.js';

const NAMES = 'token|auth|password|secret|(?:api|access|secret)[_.-]?key';
const SECRET_NAME = new RegExp(`(${NAMES})$`, 'i');
/** As in `_authToken=…`, `password: …` and `<password>…`, and with a space in `.yarnrc` and `.netrc`. */
const SECRET_SETTING = new RegExp(
  `(?:(?:${NAMES})["']?[ \\t]*[=:>]|(?:_authToken"|password) )\\s*["']?([^\\s"'<,]+)`,
  'gi',
);
/** Some hosts take the token as the login. */
const TOKEN_AS_LOGIN = /\blogin\s+(?=\w*\d)(\w{20,})/g;
/** How settings name a variable. */
export const REFERENCE = /\$\{?(?:env\.)?([A-Za-z_]\w*)\}?/g;
/** Some registries have it in the path: 16 or more digits and letters of both cases, or of hexadecimal. */
const TOKEN_IN_PATH = /(?<=:\/\/\S+)\/((?=\w*\d)(?=\w*[A-Z])(?=\w*[a-z])\w{16,}|[\da-f]{20,})(?=\/)/g;
const LOGIN_IN_URL = /:\/\/([^\s/@]+)@/g;
/** Blanking a short text, a word or a variable's name would damage packages that have it by chance. */
const NO_SECRET = /^(.{0,9}|[A-Za-z][a-z]*|[$~.].*|x-oauth-basic)$/;

/** The tokens and passwords in some settings. */
export function secretsIn(texts: string[], env: Record<string, string>): string[] {
  const settings = texts.map((text) =>
    text.replace(/^\s*[#;].*/gm, '').replace(REFERENCE, (whole, name: string) => env[name] ?? whole),
  );
  const values = [
    ...settings.flatMap((text) => [...captured(text, SECRET_SETTING), ...captured(text, TOKEN_AS_LOGIN)]),
    ...[...settings, ...Object.values(env)].flatMap((text) => [
      ...captured(text, LOGIN_IN_URL),
      ...captured(text, TOKEN_IN_PATH),
    ]),
    ...Object.entries(env).flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : [])),
  ];
  return uniq(values).filter(
    (value) => !NO_SECRET.test(value) && !value.includes('\n') && !existsSync(value),
  );
}

/** Stars of the same length take each secret's place, so that offsets in a binary file still hold. */
export function withoutSecrets(text: string, secrets: string[]): string {
  // One secret may hold another, and would no longer be found once that part was blanked.
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  return longestFirst.reduce((clean, secret) => clean.replaceAll(secret, '*'.repeat(secret.length)), text);
}

/**
 * Blanks the tokens that an install wrote down, as some do with the address of their registry. A text that the
 * project's own `source` holds is no secret from an agent, and is left alone.
 */
export async function blankSecrets(
  folder: string,
  { registry, onNote }: { registry: { secrets: string[] }; onNote?: (message: string) => void },
  source?: string,
): Promise<void> {
  const isUnknown = async (secret: string) =>
    !source || (await filesHolding([secret], source, { binary: true })).length === 0;
  const secrets = await filterAsync(registry.secrets, isUnknown);
  const files = await filesHolding(secrets, folder, { binary: true });
  // Files are read in Latin-1, which keeps every byte, so the secrets must be spelled in it too.
  const asBytes = secrets.map(toRaw);

  for (const file of files) {
    await chmod(file, (await stat(file)).mode | 0o200);
    await writeFile(file, withoutSecrets(await readFile(file, 'latin1'), asBytes), 'latin1');
  }
  if (files.length > 0)
    onNote?.(
      `A token of your registry settings was blanked in ${shortListOf(files.map((file) => relative(folder, file)))}.`,
    );
}
