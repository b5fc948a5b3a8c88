import { countOf, objectOf, objectsOf, parseJson, textOf, type JsonObject } from '../../../base/json.js';
import type { Api } from '../../../domain/model.js';
import { CODECS } from '../apis/table.js';
import { urlAt } from '../providers/request.js';
import type { ProbeResponse, ProviderProbe } from './asking.js';

const MOST_PAGES = 20;

export interface ListedModel {
  id: string;
  owner: string;
  /** The first day on which it no longer answers, as `YYYY-MM-DD`. */
  shutdownDate: string | null;
  /** The context window that the prompt and the output limit must fit together, at a server that enforces it. */
  window: number | undefined;
  /** A router's price, in dollars for a million tokens. */
  price: { input: number; output: number } | null;
}

export interface ModelListing {
  answer: ProbeResponse;
  /** Null when the response is not a list of models. */
  models: ListedModel[] | null;
}

function readModel(entry: JsonObject): ListedModel {
  const { prompt, completion } = objectOf(entry.pricing);
  const [input = NaN, output = NaN] = [prompt, completion].map((rate) =>
    Number((Number(rate) * 1e6).toFixed(6)),
  );

  return {
    id: (textOf(entry.id) || textOf(entry.name)).replace(/^models\//, ''),
    owner: textOf(entry.owned_by),
    shutdownDate: /^\d{4}-\d{2}-\d{2}/.exec(textOf(entry.shutdown_date))?.[0] ?? null,
    window: countOf(entry.max_model_len),
    price: input >= 0 && output >= 0 ? { input, output } : null,
  };
}

function entriesIn({ status, body }: ProbeResponse): JsonObject[] | null {
  const page = status === 200 ? parseJson(body) : undefined;
  const { object, data, models } = objectOf(page);
  const entries = [data, models, page].find(Array.isArray);
  // With no models, Ollama gives null for its list.
  return entries || object === 'list' ? objectsOf(entries) : null;
}

/** The parameter that asks Anthropic or Google for the page after this one. */
function nextPage({ body }: ProbeResponse): [string, string] | null {
  const { has_more: hasMore, last_id: lastId, nextPageToken } = objectOf(parseJson(body));
  if (hasMore === true) return ['after_id', textOf(lastId)];
  return nextPageToken ? ['pageToken', textOf(nextPageToken)] : null;
}

/** A provider's own list of models, asked for with the credentials that a call in `api` would have. */
export async function listModels(
  probe: ProviderProbe,
  api: Api,
  baseUrl = probe.provider.baseUrl,
): Promise<ModelListing> {
  const { api: listApi } = probe.provider;
  const url = urlAt({ baseUrl }, listApi, CODECS[listApi].calling.listPath);
  const answer = await probe.ask(api, url);
  const entries = entriesIn(answer);

  for (let pages = 1, next = nextPage(answer); entries && next && pages < MOST_PAGES; pages++) {
    url.searchParams.set(...next);
    const page = await probe.ask(api, url);
    entries.push(...(entriesIn(page) ?? []));
    next = nextPage(page);
  }
  return { answer, models: entries && entries.map(readModel) };
}

export function isShutDown({ shutdownDate }: ListedModel): boolean {
  return shutdownDate !== null && shutdownDate <= new Date().toISOString().slice(0, 10);
}
