import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { homeOf } from '../../../../base/home.js';
import { InputError } from '../../../../base/input-error.js';
import { parseJson } from '../../../../base/json.js';
import type { Login } from '../../definition.js';

const authSchema = z.object({
  tokens: z.object({
    id_token: z.string().min(1),
    access_token: z.string().min(1),
    account_id: z.string().nullish(),
  }),
});

/** Reads the user's login without its refresh token, because a refresh inside a sandbox would sign the user out. */
export async function codexLogin(env: NodeJS.ProcessEnv): Promise<Login> {
  const file = join(env.CODEX_HOME ?? join(homeOf(env), '.codex'), 'auth.json');
  const text = await readFile(file, 'utf8').catch(() => '');
  const tokens = authSchema.safeParse(parseJson(text)).data?.tokens;
  if (!tokens) throw new InputError(`--login found no ChatGPT login in ${file}. Run \`codex login\`.`);

  const auth = { tokens: { ...tokens, refresh_token: '' }, last_refresh: new Date().toISOString() };
  return {
    files: { '.codex/auth.json': JSON.stringify(auth) },
    secrets: [tokens.id_token, tokens.access_token],
  };
}
