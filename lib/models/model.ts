import * as z from 'zod';
import { strictObject } from '../spec/validate.js';

/** The built-in keyword policy. */
export const OFFLINE_MODEL = 'offline';
/** The model of an agent that calls none. */
export const NO_MODEL = 'none';

export const apiSchema = z.enum(['anthropic', 'openai-chat', 'openai-responses', 'gemini']);
export type Api = z.infer<typeof apiSchema>;

/** It names the variable that holds the key, so that it is safe to store. */
export const providerSchema = strictObject({
  api: apiSchema,
  baseUrl: z.string().min(1),
  apiKeyEnv: z.string().optional(),
});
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
});
export type Price = z.infer<typeof priceSchema>;

/** A model as a plan freezes it. */
export const modelSchema = z.object({
  name: z.string(),
  /** Null for the offline model, which the gateway serves itself. */
  provider: providerSchema.extend({ name: z.string() }).nullable(),
  /** The APIs over which it can be called, best first. */
  apis: z.array(apiSchema),
  price: priceSchema,
});
export type Model = z.infer<typeof modelSchema>;
