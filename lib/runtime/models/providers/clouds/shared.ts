import { InputError } from '../../../../base/input-error.js';
import { objectOf, parseJson, type JsonObject } from '../../../../base/json.js';
import type { ApiCall } from '../kind.js';

/** The default version of the Messages API. Bedrock and Vertex each have their own name for it. */
const FIRST_VERSION = '2023-06-01';

/** The name of the first of these variables that is set. */
export function firstSet(env: NodeJS.ProcessEnv, ...names: string[]): string | undefined {
  return names.find((name) => env[name]?.trim());
}

/** A setting from the provider's entry, else from the first of these variables that is set. */
export function setting(given: string | undefined, env: NodeJS.ProcessEnv, ...names: string[]) {
  return given ?? env[firstSet(env, ...names) ?? '']?.trim();
}

export function missing(key: string, example: string, variable: string): never {
  throw new InputError(`it has no ${key}. Give it "${key}": "${example}", or set ${variable}.`);
}

export function checkRegion(region: string, form: RegExp, example: string): string {
  if (form.test(region)) return region;
  throw new InputError(`"${region}" is not a region. Give one such as "${example}".`);
}

/** Bedrock and Vertex take a Messages call's version from its body, and its model from its path. */
export function withVersionInBody(call: ApiCall, firstVersion: string) {
  const { 'anthropic-version': version = FIRST_VERSION, ...headers } = call.headers;
  const body: JsonObject = {
    ...objectOf(parseJson(call.body)),
    anthropic_version: version === FIRST_VERSION ? firstVersion : version,
  };
  return { headers, body };
}

/** One segment of a path. The clouds' SDKs leave the `:` and `@` of a model's id as they are. */
export function segment(text: string): string {
  return encodeURIComponent(text).replace(/%3A|%40/g, decodeURIComponent);
}

export function appendPath(baseUrl: string, path: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, '') + path;
  return url;
}

/** Calls `make` at first use and caches its result. A failure is not cached. */
export function lazily<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;

  return () =>
    (made ??= make().catch((error: unknown) => {
      made = undefined;
      throw error;
    }));
}
