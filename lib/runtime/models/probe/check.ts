import { InputError, listOf } from '../../../base/input-error.js';
import {
  apiBetween,
  isHosted,
  serverSchema,
  type Api,
  type HostedModel,
  type Model,
} from '../../../domain/model.js';
import { APIS } from '../apis/table.js';
import { cloudOf, kindOf, KINDS } from '../providers/table.js';
import { VENDORS } from '../providers/vendors.js';
import { checkCloud, checkWithoutList, servesApi } from './access.js';
import { ProviderProbe } from './asking.js';
import { listModels, type ListedModel } from './listing.js';
import { checkListed, inspect, priceWarnings } from './offer.js';

/** What a run asks of a model. */
export interface ModelRequirements {
  /** Each agent that calls it. Assay's own calls take any API. */
  callers: { name: string; apis: Api[] }[];
  needsTools: boolean;
  maxOutputTokens: number;
}

export interface CheckedProvider {
  /** The model, updated with its server's kind and the APIs that it serves. */
  model: Model;
  warnings: string[];
  /** False when the provider gave no way to tell whether it has the model. */
  isConfirmed: boolean;
}

export const OWN_CALLS: ModelRequirements = {
  callers: [{ name: 'Assay', apis: APIS }],
  needsTools: false,
  maxOutputTokens: 0,
};

/** Fills in the kind of a server that was configured only by address, from `owned_by` in its list of models. */
function recognised(model: HostedModel, listed: ListedModel[]): HostedModel {
  const owns = (owner?: string) => listed.some((each) => each.owner === owner);
  const kind = model.provider.kind ?? serverSchema.options.find((name) => owns(KINDS[name].owner));
  return { ...model, provider: { ...model.provider, kind } };
}

/** Drops each API that a caller would choose and the server turns out not to have. */
async function confirmedApis(
  probe: ProviderProbe,
  model: HostedModel,
  { callers }: ModelRequirements,
): Promise<Api[]> {
  const { name, id = name, provider } = model;
  const served = new Set<Api>(['openai-chat']);
  let { apis } = model;

  for (const caller of callers) {
    for (;;) {
      const api = apiBetween(caller, { ...model, apis });
      if (!api) {
        throw new InputError(
          `${caller.name} speaks ${listOf(caller.apis)}, which the provider "${provider.name}" at ${provider.baseUrl} does not serve. Choose another agent, or put LiteLLM in front: see docs/providers.md.`,
        );
      }
      if (served.has(api) || (await servesApi(probe, api, id))) {
        served.add(api);
        break;
      }
      apis = apis.filter((other) => other !== api);
    }
  }
  return apis;
}

async function checkServer(
  given: HostedModel,
  env: NodeJS.ProcessEnv,
  requirements: ModelRequirements,
  api: Api,
) {
  const listing = await listModels(new ProviderProbe(given.provider, env), api);
  const model = recognised(given, listing.models ?? []);
  const { name, id = name, provider } = model;
  const probe = new ProviderProbe(provider, env);

  const isConfirmed = listing.models !== null || (await checkWithoutList(probe, api, id, listing));
  const warnings = listing.models ? checkListed(model, listing.models, requirements.maxOutputTokens) : [];
  await inspect(probe, model, api, requirements.needsTools);

  // The APIs are not probed at a known host, nor at a server that replaces a vendor's URL and could not be checked.
  const { host, caution } = kindOf(provider);
  const isVouchedFor =
    host !== undefined || (!isConfirmed && VENDORS.some((each) => each.name === provider.name));
  const apis =
    model.apis.length === 1 || isVouchedFor ? model.apis : await confirmedApis(probe, model, requirements);

  return {
    model: { ...model, apis },
    warnings: [...warnings, caution ?? [], ...priceWarnings(model)].flat(),
    isConfirmed,
  };
}

/** Checks that a model's provider is there, takes the credentials and offers the model. It spends nothing. */
export async function checkProvider(
  model: Model,
  env: NodeJS.ProcessEnv,
  requirements = OWN_CALLS,
): Promise<CheckedProvider> {
  if (!isHosted(model)) return { model, warnings: [], isConfirmed: true };

  const { name, id = name, provider } = model;
  const [api = provider.api, ...others] = new Set(
    requirements.callers.flatMap((caller) => apiBetween(caller, model) ?? []),
  );
  const cloud = cloudOf(provider);
  if (!cloud) return checkServer(model, env, requirements, api);

  for (const used of [api, ...others]) await checkCloud(new ProviderProbe(provider, env), cloud, used, id);
  return { model, warnings: [], isConfirmed: true };
}

/** Like `checkProvider`, but a failed check gives the model unchanged, so that the real call reports the problem. */
export async function withKnownServer(model: Model, env: NodeJS.ProcessEnv): Promise<Model> {
  try {
    return (await checkProvider(model, env)).model;
  } catch (error) {
    if (error instanceof InputError) return model;
    throw error;
  }
}
