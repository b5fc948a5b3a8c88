import { InputError, messageOf } from '../../../base/input-error.js';
import { expandVariables, variablesIn } from '../../../base/variables.js';
import type { Api, Provider, ProviderEntry } from '../../../domain/model.js';
import { sdkHeadersOf } from './table.js';

const STAND_IN = 'ASSAY_HEADER_';
/** A reference to a variable, with at most a scheme such as `Bearer` before it. */
const ONLY_A_VARIABLE = /^((Bearer|Basic|Token) )?\$\{\w+\}$/i;

/** The name of the variable that a plan stores in place of a header value written in the configuration. */
function standIn(provider: string, header: string): string {
  return `${STAND_IN}${provider}_${header}`.replace(/\W/g, '_').toUpperCase();
}

/** A provider's headers as a plan stores them: by variable, and never by value. */
export function plannedHeaders(provider: string, { headers }: ProviderEntry): Provider['headers'] {
  const reference = ([header, value]: [string, string]): [string, string] => [
    header.toLowerCase(),
    ONLY_A_VARIABLE.test(value) ? value : `\${${standIn(provider, header)}}`,
  ];
  return headers && Object.fromEntries(Object.entries(headers).map(reference));
}

export function hasWrittenHeaders(provider: Provider | null): boolean {
  return Object.values(provider?.headers ?? {}).some((value) => value.includes(STAND_IN));
}

/** `env` with a stand-in variable for each header that is written in the configuration. */
export function withWrittenHeaders(
  providers: Record<string, ProviderEntry>,
  env: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const written = Object.entries(providers).flatMap(([name, { headers = {} }]) =>
    Object.entries(headers).map(([header, value]): [string, string] => [standIn(name, header), value]),
  );
  return { ...env, ...Object.fromEntries(written) };
}

function expand(provider: Provider, header: string, reference: string, env: NodeJS.ProcessEnv): string {
  const place = `The header "${header}" of the provider "${provider.name}"`;
  const variable = standIn(provider.name, header);
  const template = reference === `\${${variable}}` ? env[variable] : reference;
  if (template === undefined) {
    throw new InputError(
      `${place} is not in the configuration where the worker runs. Put it back, or set ${variable} there.`,
    );
  }

  try {
    return expandVariables(template, env);
  } catch (error) {
    throw new InputError(`${place}: ${messageOf(error)}`);
  }
}

/** The values of the variables inside a provider's headers, for redaction, since a provider may echo one on its own. */
export function headerVariableValues({ headers }: Provider, env: NodeJS.ProcessEnv): string[] {
  const valuesIn = (template: unknown) => variablesIn(template).flatMap((name) => env[name] ?? []);
  return valuesIn(valuesIn(headers));
}

/** The headers that the user has set for a provider, with their values. One that is empty is left out. */
export function userHeaders(provider: Provider, api: Api, env: NodeJS.ProcessEnv): Record<string, string> {
  const configured = Object.entries(provider.headers ?? {}).map(
    ([header, reference]) => [header, expand(provider, header, reference, env)] as const,
  );
  const headers: Record<string, string> = {};

  for (const [header, value = ''] of [...Object.entries(sdkHeadersOf(provider, api, env)), ...configured]) {
    if (/[^\t\x20-\x7e\x80-\xff]/.test(value.trim())) {
      throw new InputError(
        `The header "${header}" of the provider "${provider.name}" holds a line break or another character that HTTP does not allow. Remove it.`,
      );
    }
    if (value.trim() !== '') headers[header.toLowerCase()] = value.trim();
  }
  return headers;
}
