import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { uniq } from 'es-toolkit';
import { git } from '../../base/git.js';
import { homeOf } from '../../base/home.js';
import { InputError } from '../../base/input-error.js';
import { objectOf } from '../../base/json.js';
import { captured } from '../../base/lists.js';
import { HOME, type ProjectServer, type ServerSpec } from '../../domain/setup.js';
import { withoutValues } from '../models/providers/secrets.js';
import { ConfigFile, valueAt } from './config-file.js';
import { mapTexts, SERVER_FORMATS } from './server-formats.js';

/** Stands for a token in whatever is stored, or shown to an agent. */
const HIDDEN = '[token]';

const SECRET_NAME = /token|secret|passw|credential|auth|cookie|(^|[_-])(api)?(key|pat)($|[_-])/i;
const IN_URL = /:\/\/[^\s/@:]*:([^\s/@]+)@|[?&][\w-]*(?:key|token|secret)=([^&\s]+)/gi;
const REFERENCE = /\$\{\w+(?::-([^}]*))?\}/g;
const SCHEME = /^(Bearer|Basic|Token|--?[\w-]+=)\s*/i;
/** Paths, addresses, numbers, lists of words and short values. Hiding these would damage other text that has them. */
const PLAIN = /^([~./]|\w+:\/\/|[\d.]+$|[a-z]+([,/][a-z]+)*$|\S+@\S+\.\w+$|.*\s)|^.{0,11}$/;
const SHORTEST = 6;

/** The tokens in the value of a variable, a header or a flag. Only a variable or a header is suspected by its looks. */
export function tokensInValue(value: string, name: string, byLooks = true): string[] {
  const inUrl = [...value.matchAll(IN_URL)].map(([, password, key]) => password ?? key ?? '');
  const written = [...captured(value, REFERENCE), value.replace(REFERENCE, '')].map((text) =>
    text.replace(SCHEME, ''),
  );
  const isToken = (text: string) =>
    SECRET_NAME.test(name) ? !/^([~./]|\w+:\/\/)/.test(text) : byLooks && !PLAIN.test(text);

  return [...inUrl, ...written.filter(isToken)].filter(
    (text) => text.length >= SHORTEST && !text.includes('${') && value.includes(text),
  );
}

export function tokensOf(spec: ServerSpec): string[] {
  const named = Object.entries({ ...spec.env, ...spec.headers }).flatMap(([name, value]) =>
    tokensInValue(value, name),
  );
  const inArguments: string[] = [];

  mapTexts({ ...spec, env: {}, headers: {} }, (text, name) => {
    inArguments.push(...tokensInValue(text, name.startsWith('-') ? name : '', false));
    return text;
  });
  return uniq([...named, ...inArguments]).sort((a, b) => b.length - a.length);
}

/** A token is also hidden where JSON or TOML has escaped it. */
export function hideTokens(text: string, tokens: string[]): string {
  return withoutValues(text, tokens, HIDDEN);
}

/** A server's spec with the tokens that its file spells out, which the plan does not hold. */
export async function withWrittenTokens(
  { spec, tokensIn }: ProjectServer,
  root: string,
): Promise<ServerSpec> {
  if (!tokensIn) return spec;

  const { file, blob, at, format } = tokensIn;
  const path = file.startsWith(HOME)
    ? resolve(homeOf(process.env), file.slice(HOME.length))
    : resolve(root, file);
  const text = await (blob ? git(root, ['cat-file', 'blob', blob]) : readFile(path, 'utf8')).catch(() => '');
  const written = SERVER_FORMATS[format].read(
    objectOf(valueAt(new ConfigFile(file, text.replace(/^\uFEFF/, '')).value, at)),
  );

  const tokens = tokensOf(written);
  const hidden = mapTexts(written, (value) => hideTokens(value, tokens));
  const textsOf = ({ argv, url, env, headers }: ServerSpec) => JSON.stringify([argv, url, env, headers]);
  if (textsOf(hidden) === textsOf(spec)) return written;

  throw new InputError(
    'its token is written in that file, which is not here or has changed since the run was planned. Put it back, or refer to a variable instead, as in "${TOKEN}".',
  );
}
