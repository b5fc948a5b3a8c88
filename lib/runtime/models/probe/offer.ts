/** Whether a provider offers a model on the terms that a run needs. */
import { InputError, suggest } from '../../../base/input-error.js';
import { objectOf, parseJson } from '../../../base/json.js';
import { isLocal } from '../../../base/network.js';
import type { Api, HostedModel } from '../../../domain/model.js';
import { isSameModel } from '../names.js';
import { isFree } from '../price.js';
import { urlAt } from '../providers/request.js';
import { kindOf } from '../providers/table.js';
import { vendorOf } from '../providers/vendors.js';
import { refuseIfUnauthorised } from './access.js';
import type { ProviderProbe } from './asking.js';
import { isShutDown, type ListedModel } from './listing.js';

function findListed(id: string, listed: ListedModel[]): ListedModel | undefined {
  const alike = listed.filter((each) => isSameModel(each.id, id));
  return alike.find((each) => each.id === id) ?? alike.find((each) => !isShutDown(each)) ?? alike[0];
}

function unlisted({ name, id = name, provider }: HostedModel, listed: ListedModel[]): string {
  const live = listed.filter((each) => !isShutDown(each)).map((each) => each.id);
  const problem = `The provider "${provider.name}" does not list "${id}".`;
  const others = suggest(id, live, 'listed models');

  const addModel = kindOf(provider).addModel?.(id);
  if (addModel) throw new InputError(`${problem} ${addModel}, or choose another. ${others}`);
  return `${problem} Its calls may fail. ${others}`;
}

/** Throws when the list shows that calls must fail, and gives a warning for each sign that they may. */
export function checkListed(model: HostedModel, listed: ListedModel[], maxOutputTokens: number): string[] {
  const { name, id = name, provider, price } = model;
  const entry = findListed(id, listed);
  // A proxy may list a pattern, or nothing, in place of what it passes on.
  const isOpenEnded = listed.some((each) => each.id.includes('*')) || (listed.length === 0 && !provider.kind);
  if (!entry) return isOpenEnded ? [] : [unlisted(model, listed)];

  if (isShutDown(entry)) {
    throw new InputError(
      `The provider "${provider.name}" shut "${id}" down on ${entry.shutdownDate ?? ''}. Choose another model with --models or "defaults.models".`,
    );
  }
  if (entry.window !== undefined && entry.window <= maxOutputTokens) {
    throw new InputError(
      `"${id}" has room for ${entry.window} tokens of prompt and output together, and the output limit is ${maxOutputTokens}. Set "defaults.maxOutputTokens" to ${Math.floor(entry.window / 4)} or so.`,
    );
  }

  const asked = kindOf(provider).priceFields && entry.price;
  if (!asked || (asked.input <= price.input && asked.output <= price.output)) return [];
  return [
    `The provider "${provider.name}" lists "${id}" at $${asked.input} in and $${asked.output} out, above the run's $${price.input} and $${price.output}. Only hosts within the run's price are used; if there is none, give the model a higher "price".`,
  ];
}

/** Makes a server's extra check, for one whose model list needs no key or does not say whether a model has tools. */
export async function inspect(
  probe: ProviderProbe,
  model: HostedModel,
  api: Api,
  needsTools: boolean,
): Promise<void> {
  const { name, id = name, provider } = model;
  const { inspection } = kindOf(provider);
  if (!inspection) return;

  const { path, body } = inspection.request(id);
  const answer = await probe.ask(api, urlAt(provider, provider.api, path), body);
  refuseIfUnauthorised(provider, answer);

  const problem = needsTools && inspection.toolsProblem?.(objectOf(parseJson(answer.body)));
  if (problem) {
    throw new InputError(
      `The run grants tools, and "${name}" at the provider "${provider.name}" cannot use any: ${problem}, or run arms with "allowedTools": [].`,
    );
  }
}

/** Warns when a local model is counted at a list price, which happens when a hosted model has the same name. */
export function priceWarnings({ name, provider, price, pricedBy }: HostedModel): string[] {
  const isOwnServer = isLocal(new URL(provider.baseUrl)) && !provider.cloud && !kindOf(provider).isRouter;
  if (!pricedBy || isFree(price) || !isOwnServer || vendorOf(name.replace(/^.*\//, ''))) return [];

  return [
    `"${name}" on ${provider.baseUrl} is counted at ${pricedBy}'s list price, $${price.input} in and $${price.output} out for a million tokens. If it costs you nothing, set "models": { ${JSON.stringify(name)}: { "price": { "input": 0, "output": 0 } } }.`,
  ];
}
