import { InputError } from './input-error.js';

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** The names of the variables that any text in `value` refers to. */
export function variablesIn(value: unknown): string[] {
  return [...JSON.stringify(value ?? null).matchAll(REFERENCE)].map(([, name = '']) => name);
}

/** Expands `${VAR}` and `${VAR:-default}` in every text of `value`. An empty variable takes the default. */
export function expandVariables<T>(value: T, env: NodeJS.ProcessEnv): T {
  const replace = (_reference: string, name: string, fallback: string | undefined): string => {
    const found = env[name] === '' ? (fallback ?? '') : (env[name] ?? fallback);
    if (found !== undefined) return found;
    throw new InputError(`the variable ${name} is not set. Set it, or give a default: \${${name}:-value}.`);
  };

  const expand = (_key: string, entry: unknown) =>
    typeof entry === 'string' ? entry.replace(REFERENCE, replace) : entry;
  return JSON.parse(JSON.stringify(value), expand) as T;
}
