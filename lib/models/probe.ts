import { causeOf, InputError } from '../spec/input-error.js';
import { CODECS } from './apis/table.js';
import { errorMessage } from './client.js';
import { kindOfFailure, type ErrorResponse } from './failure.js';
import type { Model, Provider } from './model.js';
import { send } from './network.js';
import { keyHeaders, keyOf, urlAt, withoutKey } from './provider-address.js';

const TIMEOUT_MS = 15_000;
/** A key that may call models need not be allowed to list them. */
const MAY_NOT_LIST = /scope|permission|not allowed/i;

async function listModels(provider: Provider, key: string, env: NodeJS.ProcessEnv): Promise<ErrorResponse> {
  const { api } = provider;
  const { statusCode, headers, body } = await send(urlAt(provider, api, CODECS[api].calling.listPath), env, {
    method: 'GET',
    headers: keyHeaders(provider, api, key),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return { status: statusCode, headers, body: withoutKey(await body.text(), key) };
}

/** Checks that a model's provider is there and takes the key, by asking for its list of models. It spends nothing. */
export async function checkProvider({ provider }: Model, env: NodeJS.ProcessEnv): Promise<void> {
  if (!provider) return;

  const key = keyOf(provider, env);
  const response = await listModels(provider, key, env).catch((error: unknown) => {
    throw new InputError(
      `Cannot reach the provider "${provider.name}" at ${provider.baseUrl}: ${withoutKey(causeOf(error), key)}. Start it, or correct its base URL.`,
    );
  });

  // A 403 is also what many servers say of a path that they do not have.
  const { status, body } = response;
  const isBadKey =
    status >= 400 && status !== 403 && kindOfFailure(response) === 'auth' && !MAY_NOT_LIST.test(body);
  if (!isBadKey) return;

  const fix = provider.apiKeyEnv
    ? `Set ${provider.apiKeyEnv} to a key that it accepts`
    : 'Give it a key: see docs/models.md';
  throw new InputError(
    `The provider "${provider.name}" refused the key (${status}: ${errorMessage(body)}). ${fix}.`,
  );
}
