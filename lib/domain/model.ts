import * as z from 'zod';
import { strictObject } from '../base/validate.js';

/** The built-in free model, which answers by keyword rules and is not a language model. */
export const OFFLINE_MODEL = 'offline';
/** The model of an agent that calls none. */
export const NO_MODEL = 'none';

export const apiSchema = z.enum(['anthropic', 'openai-chat', 'openai-responses', 'gemini']);
export type Api = z.infer<typeof apiSchema>;

export const cloudSchema = z.enum(['bedrock', 'vertex', 'azure']);
export type CloudName = z.infer<typeof cloudSchema>;

export const serverSchema = z.enum(['openrouter', 'ollama', 'vllm', 'llama.cpp']);
export type ServerName = z.infer<typeof serverSchema>;

const text = z.string().min(1);
/** Restricted to safe characters, because it becomes part of a host name or a URL path. */
const label = z.string().regex(/^[\w][\w.:-]*$/, 'use only letters, digits, "-", "_", "." and ":".');
const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/)
  .refine((name) => !/^(host|connection|content-length|transfer-encoding)$/i.test(name));

const providerFields = {
  api: apiSchema,
  baseUrl: text,
  apiKeyEnv: z.string().optional(),
  headers: z
    .record(headerName, z.string(), {
      error: ({ code }) =>
        code === 'invalid_key'
          ? 'this header cannot be set. Give a name such as "x-team", with no colon or space, and not one of HTTP\'s own such as "host".'
          : undefined,
    })
    .optional(),
  kind: serverSchema.optional(),
  cloud: cloudSchema.optional(),
  region: label.optional(),
  project: label.optional(),
  resource: label.optional(),
  apiVersion: text.optional(),
};

/** An entry of `providers` in the configuration. A `kind` or a `cloud` supplies defaults for the API and URL. */
export const providerEntrySchema = strictObject({
  ...providerFields,
  api: apiSchema.optional(),
  baseUrl: text.optional(),
})
  .refine(({ kind, cloud }) => !(kind && cloud), 'give either "kind" or "cloud".')
  .refine(
    ({ cloud, region, project, resource, apiVersion }) =>
      cloud ?? !(region ?? project ?? resource ?? apiVersion),
    '"region", "project", "resource" and "apiVersion" need a "cloud": "bedrock", "vertex" or "azure".',
  );
export type ProviderEntry = z.infer<typeof providerEntrySchema>;

/** A provider as stored in a plan. For its key and headers it holds only variable names, so it has no secret. */
const providerSchema = z.object({ name: z.string(), ...providerFields });
export type Provider = z.infer<typeof providerSchema>;

const rate = z.number().nonnegative();
const rates = {
  input: rate,
  output: rate,
  cacheRead: rate.optional(),
  cacheWrite: rate.optional(),
  cacheWrite1h: rate.optional(),
};

/** Dollars for a million tokens. `tiers` apply to a whole call whose input is above `above` tokens. */
export const priceSchema = strictObject({
  ...rates,
  tiers: z.array(strictObject({ above: z.number().positive(), ...rates })).optional(),
  /** Dollars for each call. */
  request: rate.optional(),
  /** The surcharged service options, such as `us` or `priority`, that these rates already include. */
  covers: z.array(text).optional(),
});
export type Price = z.infer<typeof priceSchema>;

/** A model as stored in a plan. */
export const modelSchema = z.object({
  name: z.string(),
  /** Null for the offline model, which the gateway serves itself. */
  provider: providerSchema.nullable(),
  /** What the provider calls it, when that is not its name. */
  id: z.string().optional(),
  /** The APIs over which it can be called, best first. */
  apis: z.array(apiSchema),
  price: priceSchema,
  /** The provider whose list price `price` is; absent when the configuration gave the price. */
  pricedBy: z.string().optional(),
});
export type Model = z.infer<typeof modelSchema>;

/** A model that is not the built-in one. */
export type HostedModel = Model & { provider: Provider };

export function isHosted(model: Model): model is HostedModel {
  return model.provider !== null;
}

/**
 * The API over which an agent calls a model: the first that both support, in the model's order of preference. For the
 * built-in model, the agent's order decides.
 */
export function apiBetween(agent: { apis: Api[] }, model: Model): Api | undefined {
  const [ordered, other] = isHosted(model) ? [model, agent] : [agent, model];
  return ordered.apis.find((api) => other.apis.includes(api));
}

/** Whether any of a run's groups is on the offline model, so that its figures are no finding. */
export function isDryRun(groups: readonly { model: string }[]): boolean {
  return groups.some(({ model }) => model === OFFLINE_MODEL);
}
