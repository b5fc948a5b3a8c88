import { mapValues } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import type { TaskVariables } from '../../domain/environment.js';

/** A task's variables, with those that come from the host read from this process's own. */
export function valuesOf(variables: TaskVariables): Record<string, string> {
  return mapValues(variables, (value) => {
    if (typeof value === 'string') return value;

    const found = process.env[value.host];
    if (found !== undefined) return found;
    throw new InputError(`The task needs ${value.host}, which this worker lacks. Set it, and resume.`);
  });
}

/** The values that come from the host. They are kept out of whatever is stored, unless too short to be a credential. */
export function secretsOf(variables: TaskVariables): string[] {
  return Object.values(variables)
    .flatMap((value) => (typeof value === 'string' ? [] : (process.env[value.host] ?? [])))
    .filter(({ length }) => length >= 8);
}
