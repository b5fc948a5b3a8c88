/** Whether a provider is at its address, takes the credentials, and speaks an API. */
import { InputError } from '../../../base/input-error.js';
import type { Api, Provider } from '../../../domain/model.js';
import { CODECS } from '../apis/table.js';
import { errorMessage } from '../client.js';
import { kindOfFailure } from '../failure.js';
import type { Cloud } from '../providers/kind.js';
import { urlAt } from '../providers/request.js';
import { describeAnswer, isWebPage, type ProbeResponse, type ProviderProbe } from './asking.js';
import { listModels, type ModelListing } from './listing.js';

/** Errors from a key that lacks the permission to list models. Such a key may still be able to call them. */
const MAY_NOT_LIST = /scope|permission|not allowed/i;
/** How the clouds turn down a model with a 400. */
const ABOUT_THE_MODEL =
  /model identifier|on-demand throughput|not servable|unknown[ _]model|end of its life/i;
/** Where servers usually have their API. */
const USUAL_PATHS = ['/v1', '/api/v1', '/openai/v1'];

const isAbsent = (answer: ProbeResponse) =>
  [404, 405, 501].includes(answer.status) ||
  isRedirect(answer) ||
  (answer.status === 200 && isWebPage(answer));
const isRedirect = ({ status }: ProbeResponse) => status >= 300 && status < 400;
const isUnauthorised = (answer: ProbeResponse) => answer.status >= 400 && kindOfFailure(answer) === 'auth';

function refusal({ name, apiKeyEnv }: Provider, answer: ProbeResponse): InputError {
  const key = apiKeyEnv ? `Set ${apiKeyEnv} to a key that it accepts` : 'Give it a key with "apiKeyEnv"';
  const what = answer.status === 401 ? 'the key' : 'the key or a header';

  return new InputError(
    `The provider "${name}" refused ${what} (${describeAnswer(answer)}). ${key}, and check its "headers": see docs/providers.md.`,
  );
}

export function refuseIfUnauthorised(provider: Provider, answer: ProbeResponse): void {
  if (answer.status === 401) throw refusal(provider, answer);
}

/** Probes the model's own endpoint for free: by counting tokens where the server can, or else by a malformed call. */
async function probeEndpoint(probe: ProviderProbe, api: Api, model: string): Promise<ProbeResponse> {
  const counted = await probe.count(api, model);
  return counted?.status === 200 && !isWebPage(counted) ? counted : probe.malformedCall(api, model);
}

/** Whether a server has an API that it was only presumed to have. Throws when it rejects the credentials. */
export async function servesApi(probe: ProviderProbe, api: Api, model: string): Promise<boolean> {
  const answer = await probeEndpoint(probe, api, model);
  if (isUnauthorised(answer)) throw refusal(probe.provider, answer);
  return !isAbsent(answer);
}

/** Another base URL on the same server that has a list of models. */
async function likelierAddress(probe: ProviderProbe, api: Api): Promise<string | undefined> {
  const { origin, pathname } = new URL(probe.provider.baseUrl);
  const own = pathname.replace(/\/+$/, '');

  for (const path of new Set([`${own}/v1`, own.replace(/(?<=\/v1)\/.*/, ''), ...USUAL_PATHS])) {
    if (path !== own && (await listModels(probe, api, origin + path)).models) return origin + path;
  }
  return undefined;
}

/**
 * Checks a provider that gave no list of models. Many servers have none, so when the response looks suspicious the
 * model's own endpoint is probed. True when that works, and false when it was not probed and so nothing is known.
 */
export async function checkWithoutList(
  probe: ProviderProbe,
  api: Api,
  model: string,
  { answer: listed }: ModelListing,
) {
  const { provider } = probe;
  if (isUnauthorised(listed) && listed.status !== 403 && !MAY_NOT_LIST.test(listed.body))
    throw refusal(provider, listed);

  const likelier = isAbsent(listed) ? await likelierAddress(probe, api) : undefined;
  const isSuspect = [400, 401, 403].includes(listed.status) || isRedirect(listed) || isWebPage(listed);
  if (!isSuspect && !likelier) return false;

  const answer = await probeEndpoint(probe, api, model);
  const isSameComplaint = answer.status === 400 && errorMessage(answer.body) === errorMessage(listed.body);
  if (isUnauthorised(answer) || isSameComplaint) throw refusal(provider, answer);
  if (!isAbsent(answer)) return true;

  const { href } = urlAt(provider, api, CODECS[api].calling.path(model));
  const moved = isRedirect(answer)
    ? ` It redirects to ${String(answer.headers.location).replace(/\?.*/, '')}.`
    : '';
  const fix = likelier ? `Did you mean the base URL ${likelier}?` : `Correct its base URL.${moved}`;
  throw new InputError(
    `The provider "${provider.name}" has no model endpoint at ${href} (it answers ${answer.status}). ${fix}`,
  );
}

/**
 * Checks a cloud with a malformed call. Its list of models is no use: that needs other permissions than a call does,
 * and does not show what the account may use.
 */
export async function checkCloud(
  probe: ProviderProbe,
  { fixes }: Cloud,
  api: Api,
  model: string,
): Promise<void> {
  const { name, baseUrl, region } = probe.provider;
  const answer = await probe.malformedCall(api, model);
  const who = `The provider "${name}" (${region ?? baseUrl})`;

  if (isUnauthorised(answer)) {
    throw new InputError(
      `${who} refused a call to "${model}" (${describeAnswer(answer)}). ${fixes.credentials}.`,
    );
  }
  if (isAbsent(answer) || (answer.status === 400 && ABOUT_THE_MODEL.test(answer.body))) {
    throw new InputError(`${who} does not serve "${model}" (${describeAnswer(answer)}). ${fixes.model}.`);
  }
}
