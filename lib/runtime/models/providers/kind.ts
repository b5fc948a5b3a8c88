import type { IncomingHttpHeaders } from 'node:http';
import type { JsonObject } from '../../../base/json.js';
import type { Api, Price, Provider, ProviderEntry } from '../../../domain/model.js';
import type { Endpoint } from '../codec.js';

export type Apis = [Api, ...Api[]];

/** An HTTP request to a provider. Header names are in lower case. */
export interface WireRequest {
  method: 'GET' | 'POST';
  url: URL;
  headers: Record<string, string>;
  body?: string;
}

export interface WireResponse {
  status: number;
  headers: IncomingHttpHeaders;
  body: AsyncIterable<Uint8Array>;
}

/** A call in one of the four APIs, before it is addressed to a provider. */
export interface ApiCall {
  api: Api;
  action: Endpoint['action'];
  /** The provider's name for the model. */
  model: string;
  stream: boolean;
  /** Relative to a base URL with no `/v1`. */
  path: string;
  query: URLSearchParams;
  headers: Record<string, string>;
  body: string;
}

/** A cloud serves the vendors' APIs at addresses of its own, and has its own sign-in. */
export interface Cloud {
  /** Fills in what an entry leaves to the environment. Throws an `InputError` that names what is missing. */
  locate(entry: ProviderEntry, api: Api, env: NodeJS.ProcessEnv): ProviderEntry & { baseUrl: string };
  /** The variables that `locate` and the cloud's library read. */
  variables: RegExp;
  address(call: ApiCall, provider: Provider): WireRequest;
  /** The headers that authenticate a request. `key` is empty when the provider has no `apiKeyEnv`. */
  signIn(request: WireRequest, provider: Provider, key: string): Promise<Record<string, string>>;
  /** Turns a response into the API's own form. */
  decode?(response: WireResponse, call: ApiCall): WireResponse;
  /** What its listed prices are multiplied by. */
  markup?(provider: Provider): number;
  fixes: { credentials: string; address: string; model: string };
}

/** What a server says about itself beyond its list of models. */
export interface Inspection {
  /** A free request that needs the key. */
  request(model: string): { path: string; body?: JsonObject };
  /** Gives the problem when the response shows that the model cannot be sent tools, and otherwise null. */
  toolsProblem?(answer: JsonObject): string | null;
}

/** Everything particular to one kind of provider. An omitted field means the behaviour of any compatible server. */
export interface ProviderKind {
  /** Best first. */
  apis(model: string): Apis;
  /** Recognises this kind by the host name of a base URL. */
  host?: RegExp;
  /** Recognises this kind by `owned_by` in its list of models. */
  owner?: string;
  baseUrl?: (env: NodeJS.ProcessEnv) => string;
  /** The first that is set is used. */
  keyVariables?: string[];
  /** The headers that its own SDK takes from the environment. */
  sdkHeaders?: (env: NodeJS.ProcessEnv, api: Api) => Record<string, string | undefined>;
  /** It reads the key as a bearer token, whatever the API. */
  takesBearer?: true;
  /** Its name for the output limit of Chat Completions, when that is not `max_tokens`. */
  limitField?: string;
  /** A request can ask it for the ordinary tier of service. */
  takesTier?: true;
  /** Request fields that stop it from serving a call at a price above `ceiling`. */
  priceFields?(body: JsonObject, ceiling: Price): JsonObject;
  /** Two calls to one model may go to different hosts, which count tokens differently. */
  isRouter?: true;
  /** It drops the start of a prompt that is too long, and does not say so. */
  shortensPrompts?: true;
  /** Over the Responses API, it reports a reply that it cut off as complete. */
  hidesCutOff?: true;
  /** Set for a server that serves only the models that it lists. Gives the instruction for adding one. */
  addModel?: (model: string) => string;
  inspection?: Inspection;
  /** Shown in preflight. */
  caution?: string;
  /** Its id in the price list, for a provider that cannot be found there by its address. */
  priceList?: string;
  cloud?: Cloud;
}
