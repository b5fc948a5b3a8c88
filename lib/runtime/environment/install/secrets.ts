import { chmod, readFile, stat, writeFile } from 'node:fs/promises';
import { uniq } from 'es-toolkit';
import { captured } from '../../../base/lists.js';
import { filesHolding } from './search.js';

const SECRET_NAME = /(token|auth|password|secret|key)$/i;
/** As in `_authToken=…`, `password: …`, `<password>…`, and `password …` in `.netrc`. */
const SECRET_SETTING =
  /(?:(?:token|auth|password|secret|key)["']?[ \t]*[=:>]|(?:_authToken"|password) )\s*["']?([^\s"'<,]+)/gi;
const LOGIN_IN_URL = /:\/\/([^\s/@]+)@/g;
/** Blanking a short text, a word, a path or a variable's name would damage packages that have it by chance. */
const NO_SECRET = /^(.{0,9}|[A-Za-z][a-z]*|[$/~.].*)$/;

/** The tokens and passwords in some settings. */
export function secretsIn(texts: string[], env: Record<string, string>): string[] {
  const settings = texts.map((text) => text.replace(/^\s*[#;].*/gm, ''));
  const values = [
    ...settings.flatMap((text) => captured(text, SECRET_SETTING)),
    ...[...settings, ...Object.values(env)].flatMap((text) => captured(text, LOGIN_IN_URL)),
    ...Object.entries(env).flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : [])),
  ];
  return uniq(values).filter((value) => !NO_SECRET.test(value) && !value.includes('\n'));
}

/** Stars of the same length take each secret's place, so that offsets in a binary file still hold. */
export function withoutSecrets(text: string, secrets: string[]): string {
  return secrets.reduce((clean, secret) => clean.replaceAll(secret, '*'.repeat(secret.length)), text);
}

/** Blanks the tokens that an install wrote down, as some do with the address of their registry. */
export async function blankSecrets(folder: string, secrets: string[]): Promise<void> {
  for (const file of await filesHolding(secrets, folder, { binary: true })) {
    await chmod(file, (await stat(file)).mode | 0o200);
    await writeFile(file, withoutSecrets(await readFile(file, 'latin1'), secrets), 'latin1');
  }
}
