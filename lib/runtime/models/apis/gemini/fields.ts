import { isObject, objectsOf, type JsonObject } from '../../../../base/json.js';

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** Google's APIs take each field of a request in either camel case or snake case. */
export function field(holder: JsonObject, name: string): unknown {
  return holder[name] ?? holder[snakeCase(name)];
}

/** Google's APIs also accept a single object in place of a list. */
export function listField(holder: JsonObject, name: string): JsonObject[] {
  const value = field(holder, name);
  return isObject(value) ? [value] : objectsOf(value);
}
