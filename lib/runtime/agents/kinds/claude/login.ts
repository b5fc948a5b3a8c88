import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { homeOf } from '../../../../base/home.js';
import { InputError } from '../../../../base/input-error.js';
import { parseJson } from '../../../../base/json.js';
import type { Login } from '../../definition.js';

const credentialsSchema = z.object({
  claudeAiOauth: z.object({ accessToken: z.string().min(1), expiresAt: z.number().nullish() }),
});

const FIX = 'Run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN to what it prints.';

async function storedToken(env: NodeJS.ProcessEnv): Promise<string> {
  const file = join(env.CLAUDE_CONFIG_DIR ?? join(homeOf(env), '.claude'), '.credentials.json');
  const text = await readFile(file, 'utf8').catch(() => '');
  const stored = credentialsSchema.safeParse(parseJson(text)).data?.claudeAiOauth;

  if (!stored) throw new InputError(`--login found no Claude Code login in ${file}. ${FIX}`);
  if (stored.expiresAt && stored.expiresAt < Date.now()) {
    throw new InputError(`The Claude Code login in ${file} has expired. ${FIX}`);
  }
  return stored.accessToken;
}

/** Reads only the user's access token, because a refresh inside a sandbox would sign the user out. */
export async function claudeLogin(env: NodeJS.ProcessEnv): Promise<Login> {
  const token = env.CLAUDE_CODE_OAUTH_TOKEN || (await storedToken(env));
  return { env: { CLAUDE_CODE_OAUTH_TOKEN: token }, secrets: [token] };
}
