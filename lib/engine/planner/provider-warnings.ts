import { nearest } from '../../base/input-error.js';
import type { Config } from '../../domain/config.js';
import type { Model } from '../../domain/model.js';

const SECRET_PARAMETER = /key|token|secret|^(sig|code)$/i;
/** A price below this is probably per token: every model costs more per million tokens, and less per token. */
const LOWEST_LIKELY_RATE = 0.001;

const digitsOf = (name: string) => name.replace(/\D/g, '');

/** Warnings about a model's settings that are valid but probably mistakes. */
export function providerWarnings({ name, provider, price, pricedBy }: Model, config: Config): string[] {
  if (!provider) return [];

  // Names with other numbers are other versions, and not misspellings.
  const others = Object.keys(config.models).filter((other) => digitsOf(other) === digitsOf(name));
  const misspelt = others.includes(name) ? undefined : nearest(name, others);
  const parameter = [...new URL(provider.baseUrl).searchParams.keys()].find((key) =>
    SECRET_PARAMETER.test(key),
  );
  const headers = Object.entries(config.providers[provider.name]?.headers ?? {});
  const [unexpanded] = headers.find(([, value]) => /\$[A-Z_]{2,}/.test(value)) ?? [];
  const isPerToken = !pricedBy && price.output > 0 && price.output < LOWEST_LIKELY_RATE;

  return [
    misspelt &&
      `"models" has an entry for "${misspelt}" and none for "${name}", which goes to the provider "${provider.name}". Correct the name if it is the same model.`,
    parameter &&
      `The base URL of the provider "${provider.name}" has "${parameter}" in its query, and plans store that URL. Send a secret with "apiKeyEnv" or "headers".`,
    unexpanded &&
      `The header "${unexpanded}" of the provider "${provider.name}" has a "$" that is sent as it is. Write a variable as \${NAME}.`,
    isPerToken &&
      `The price of "${name}" looks like dollars for one token, under which the cap holds nothing back. Give dollars for a million.`,
  ].filter((warning) => typeof warning === 'string');
}
